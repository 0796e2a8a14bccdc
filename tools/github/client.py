"""The endpoints that she uses. A repository is named as `owner/name`."""

from collections.abc import Sequence
from functools import lru_cache

from core.clock import Clock
from core.errors import InputError
from core.records import Purpose
from core.settings import Settings
from core.settings.dispatch import repository_name
from core.text import shorten
from tools.github.project import Project
from tools.github.session import Session
from tools.github.shapes import Created, Named, Release, read
from tools.web import Web


class GitHub:
    def __init__(self, settings: Settings, web: Web, clock: Clock) -> None:
        self._session = Session(settings, web, clock)

    def project(self, repo: str) -> Project:
        try:
            return Project(self._session, repository_name(repo))
        except ValueError:
            raise InputError(f"“{shorten(repo, 80)}” is no GitHub repository. Name one as owner/name.") from None

    async def releases(self, repo: str, limit: int = 30, *, purpose: Purpose = "watch") -> list[Release]:
        """Newest first, without drafts. Needs no credentials. A project that only tags has none: see `tags`."""
        listed = await self._session.listed(f"{self.project(repo).path}/releases", limit, purpose=purpose)
        return [release for each in listed if not (release := read(Release, each)).draft]

    async def tags(self, repo: str, limit: int = 100, *, purpose: Purpose = "watch") -> list[str]:
        listed = await self._session.listed(f"{self.project(repo).path}/tags", limit, purpose=purpose)
        return [read(Named, each).name for each in listed]

    async def default_branch(self, repo: str) -> str:
        return (await self.project(repo).about()).default_branch

    async def create_issue(self, repo: str, title: str, body: str, labels: Sequence[str] = ()) -> Created:
        return await self.project(repo).create_issue(title, body, labels)

    async def create_pull(self, repo: str, title: str, body: str, *, head: str, base: str, draft: bool) -> Created:
        return await self.project(repo).create_pull(title, body, head=head, base=base, draft=draft)


@lru_cache(maxsize=1)
def github_for(settings: Settings, web: Web, clock: Clock) -> GitHub:
    """The one client, so that its token and any pause that GitHub asked for outlast a call."""
    return GitHub(settings, web, clock)
