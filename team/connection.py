"""The team's way to its repository, through Penny's own GitHub client."""

import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from core.clock import Clock
from core.errors import SettingsError
from core.records import Purpose
from team.settings import TeamSettings
from tools.github import GitHub, Project, missing_credentials
from tools.web import Web

log = logging.getLogger(__name__)


class _Logged:
    """Her privacy ledger is in her database, which only she writes. The team's requests go to its own log."""

    async def record(self, host: str, purpose: Purpose, sent: str = "") -> None:
        log.debug("Asked %s: %s", host, sent)


@asynccontextmanager
async def connected(settings: TeamSettings, clock: Clock) -> AsyncIterator[Project]:
    if not settings.github_repo:
        raise SettingsError("The team has no repository. Set GITHUB_REPO to owner/name.")
    if missing := missing_credentials(settings):
        raise SettingsError(f"The team cannot sign in to GitHub. {missing}")
    async with aclosing(Web(settings, _Logged())) as web:
        yield GitHub(settings, web, clock).project(settings.github_repo)
