"""How a request to GitHub fails."""

import math
from datetime import timedelta

from core.errors import PennyError


class GitHubError(PennyError):
    def __init__(self, text: str, status: int | None = None) -> None:
        super().__init__(text)
        self.status = status


class LostReplyError(GitHubError):
    """No usable reply came, so a write may or may not have happened."""


class RateLimitedError(GitHubError):
    def __init__(self, wait: timedelta) -> None:
        minutes = math.ceil(wait.total_seconds() / 60)
        super().__init__(f"GitHub has had too many requests. Try again in {max(minutes, 1)} min.")
        self.wait = wait


def unreadable() -> LostReplyError:
    return LostReplyError("GitHub's reply could not be read. Check GITHUB_API_URL, or try again later.")
