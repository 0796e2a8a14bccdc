"""The endpoints that she uses. A repository is named as `owner/name`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from core.clock import Clock
from core.errors import InputError
from core.records import Purpose
from core.settings import Settings
from core.settings.dispatch import repository_name
from core.text import shorten
from tools.github.errors import GitHubError, LostReplyError
from tools.github.session import Session, unreadable
from tools.web import Web

M = TypeVar("M", bound=BaseModel)

_SEARCHED_AFTER_A_LOSS = 30


class Release(BaseModel, frozen=True):
    tag: str = Field(alias="tag_name")
    url: str = Field(alias="html_url")
    name: str | None = None
    notes: str | None = Field(None, alias="body")
    published: datetime | None = Field(None, alias="published_at")
    prerelease: bool = False
    draft: bool = False


class _Named(BaseModel, frozen=True):
    name: str


class _Repository(BaseModel, frozen=True):
    default_branch: str


class Created(BaseModel, frozen=True):
    """An issue or a pull request."""

    number: int
    url: str = Field(alias="html_url")
    title: str
    body: str | None = None
    labels: tuple[_Named, ...] = ()
    """GitHub silently drops those from a caller who may not push."""


class GitHub:
    def __init__(self, settings: Settings, web: Web, clock: Clock) -> None:
        self._session = Session(settings, web, clock)

    async def releases(self, repo: str, limit: int = 30, *, purpose: Purpose = "watch") -> list[Release]:
        """Newest first, without drafts. Needs no credentials. A project that only tags has none: see `tags`."""
        listed = await self._session.listed(f"{_path(repo)}/releases", limit, purpose=purpose)
        return [release for each in listed if not (release := _read(Release, each)).draft]

    async def tags(self, repo: str, limit: int = 100, *, purpose: Purpose = "watch") -> list[str]:
        listed = await self._session.listed(f"{_path(repo)}/tags", limit, purpose=purpose)
        return [_read(_Named, each).name for each in listed]

    async def default_branch(self, repo: str) -> str:
        return _read(_Repository, await self._session.request("GET", _path(repo))).default_branch

    async def create_issue(self, repo: str, title: str, body: str, labels: Sequence[str] = ()) -> Created:
        return await self._create(repo, "issues", {"title": title, "body": body, "labels": list(labels)})

    async def create_pull(self, repo: str, title: str, body: str, *, head: str, base: str, draft: bool) -> Created:
        fields = {"title": title, "body": body, "head": head, "base": base, "draft": draft}
        return await self._create(repo, "pulls", fields)

    async def _create(self, repo: str, kind: str, fields: Mapping[str, object]) -> Created:
        """GitHub has no idempotency key. So when the reply is lost, the thing is looked for, and not sent again."""
        path = f"{_path(repo)}/{kind}"
        last = max((each.number for each in await self._newest(path, 1)), default=0)
        try:
            return _read(Created, await self._session.request("POST", path, fields))
        except LostReplyError:
            with suppress(GitHubError):
                for each in await self._newest(path, _SEARCHED_AFTER_A_LOSS):
                    if each.number > last and (each.title, each.body or "") == (fields["title"], fields["body"]):
                        return each
            raise LostReplyError(
                f"GitHub's reply was lost, so I can't tell whether it was filed. Look in {repo} before asking again."
            ) from None

    async def _newest(self, path: str, limit: int) -> list[Created]:
        return [_read(Created, each) for each in await self._session.listed(path, limit, state="all")]


@lru_cache(maxsize=1)
def github_for(settings: Settings, web: Web, clock: Clock) -> GitHub:
    """The one client, so that its token and any pause that GitHub asked for outlast a call."""
    return GitHub(settings, web, clock)


def _path(repo: str) -> str:
    try:
        return f"/repos/{repository_name(repo)}"
    except ValueError:
        raise InputError(f"“{shorten(repo, 80)}” is no GitHub repository. Name one as owner/name.") from None


def _read(model: type[M], value: object) -> M:
    try:
        return model.model_validate(value)
    except ValidationError:
        raise unreadable() from None
