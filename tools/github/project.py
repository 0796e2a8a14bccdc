"""One repository's issues, pull requests, checks and files."""

from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

from tools.github.auth import Identity
from tools.github.errors import GitHubError, LostReplyError, unreadable
from tools.github.session import Session
from tools.github.shapes import CheckRun, Comment, Created, LineComment, Named, PullRequest, Repository, Review, read

C = TypeVar("C", bound=Created)

MAX_LISTED = 10_000
_SEARCHED_AFTER_A_LOSS = 30


class Project:
    def __init__(self, session: Session, name: str) -> None:
        self.name = name
        self.path = f"/repos/{name}"
        self._session = session

    async def identity(self) -> Identity:
        return await self._session.identity()

    async def token(self) -> str:
        """For git. It has at least five minutes left."""
        return await self._session.token()

    async def about(self) -> Repository:
        return read(Repository, await self._ask("GET", ""))

    async def file(self, path: str, ref: str) -> str | None:
        """A text file of up to 1 MB. None only if GitHub says that there is none."""
        try:
            found = await self._ask("GET", f"/contents/{quote(path)}?ref={quote(ref, safe='')}")
        except GitHubError as error:
            if error.status == 404:
                return None
            raise
        if isinstance(found, list):  # A folder.
            return None
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            raise GitHubError(f"GitHub did not send {path} of {self.name}. Make it a plain file of less than 1 MB.")
        try:
            return b64decode(found["content"]).decode("utf-8-sig", "replace")
        except (KeyError, TypeError, ValueError):
            raise unreadable() from None

    async def issues(self, **query: str) -> list[Created]:
        """Oldest first, so that one filed meanwhile shifts no page. Without the pull requests that GitHub mixes in."""
        listed = await self._all("/issues", sort="created", direction="asc", **query)
        return [read(Created, each) for each in listed if not (isinstance(each, dict) and "pull_request" in each)]

    async def issue(self, number: int) -> Created:
        return read(Created, await self._ask("GET", f"/issues/{number}"))

    async def pulls(self, **query: str) -> list[PullRequest]:
        return [read(PullRequest, each) for each in await self._all("/pulls", sort="created", direction="asc", **query)]

    async def pull(self, number: int) -> PullRequest:
        return read(PullRequest, await self._ask("GET", f"/pulls/{number}"))

    async def comments(self, number: int) -> list[Comment]:
        return [read(Comment, each) for each in await self._all(f"/issues/{number}/comments")]

    async def reviews(self, number: int) -> list[Review]:
        return [read(Review, each) for each in await self._all(f"/pulls/{number}/reviews")]

    async def line_comments(self, number: int) -> list[LineComment]:
        return [read(LineComment, each) for each in await self._all(f"/pulls/{number}/comments")]

    async def check_runs(self, sha: str) -> list[CheckRun]:
        listed = await self._all(f"/commits/{quote(sha, safe='')}/check-runs", within="check_runs")
        return [read(CheckRun, each) for each in listed]

    async def job_log(self, run: CheckRun) -> str | None:
        """None if it is no job of GitHub Actions, or its log has expired or may not be read."""
        if run.app != "github-actions":
            return None
        return await self._session.download(f"{self.path}/actions/jobs/{run.id}/logs")

    async def create_issue(self, title: str, body: str, labels: Sequence[str] = ()) -> Created:
        return await self._create("/issues", Created, {"title": title, "body": body, "labels": list(labels)})

    async def create_pull(self, title: str, body: str, *, head: str, base: str, draft: bool = False) -> PullRequest:
        fields = {"title": title, "body": body, "head": head, "base": base, "draft": draft}
        return await self._create("/pulls", PullRequest, fields)

    async def comment(self, number: int, body: str) -> Comment:
        """When the reply is lost, the same words from us on that issue count as this comment."""
        try:
            return read(Comment, await self._ask("POST", f"/issues/{number}/comments", {"body": body}))
        except LostReplyError:
            with suppress(GitHubError):
                login = (await self.identity()).login
                for each in reversed(await self.comments(number)):
                    if (each.author, each.body) == (login, body):
                        return each
            raise self._unsure() from None

    async def add_label(self, number: int, label: str) -> list[str]:
        """All the labels that the issue has afterwards."""
        labels = await self._ask("POST", f"/issues/{number}/labels", {"labels": [label]})
        if not isinstance(labels, list):
            raise unreadable()
        return [read(Named, each).name for each in labels]

    async def remove_label(self, number: int, label: str) -> None:
        try:
            await self._ask("DELETE", f"/issues/{number}/labels/{quote(label, safe='')}")
        except GitHubError as error:
            if error.status != 404:  # Somebody was quicker.
                raise

    async def close(self, number: int) -> None:
        await self._ask("PATCH", f"/issues/{number}", {"state": "closed", "state_reason": "completed"})

    async def _ask(self, method: str, path: str, body: object = None) -> Any:
        return await self._session.request(method, self.path + path, body)

    async def _all(self, path: str, within: str = "", **query: str) -> list[Any]:
        """The whole list or an error, since a part of it would make work that is done look undone."""
        listed = await self._session.listed(self.path + path, MAX_LISTED + 1, query, within=within)
        if len(listed) > MAX_LISTED:
            raise GitHubError(f"{self.name}{path} lists more than {MAX_LISTED:,} entries. Close or delete some.")
        return listed

    async def _create(self, path: str, shape: type[C], fields: Mapping[str, object]) -> C:
        """GitHub has no idempotency key. So when the reply is lost, the thing is looked for, and not sent again."""

        async def newest(limit: int) -> list[C]:
            return [read(shape, each) for each in await self._session.listed(self.path + path, limit, {"state": "all"})]

        last = max((each.number for each in await newest(1)), default=0)
        try:
            return read(shape, await self._ask("POST", path, fields))
        except LostReplyError:
            with suppress(GitHubError):
                for each in await newest(_SEARCHED_AFTER_A_LOSS):
                    if each.number > last and (each.title, each.body or "") == (fields["title"], fields["body"]):
                        return each
            raise self._unsure() from None

    def _unsure(self) -> LostReplyError:
        return LostReplyError(
            f"GitHub's reply was lost, so I can't tell whether it was filed. Look in {self.name} before asking again."
        )
