"""GitHub's REST API: App tokens, releases, issues, pull requests, reviews and checks, over a real git repository."""

from tests.standins.github.hub import APP_ID, BOT, INSTALLATION_ID, PERSONAL_TOKEN, GitHub
from tests.standins.github.people import OWNER

__all__ = ["APP_ID", "BOT", "INSTALLATION_ID", "OWNER", "PERSONAL_TOKEN", "GitHub"]
