"""The team's view of GitHub for one cycle. Only trusted text comes out, and only harmless text goes in."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Self, TypeVar

from core.errors import RefusedError
from core.settings import Settings
from team.cards import Issue, Pull, Said
from team.marks import marked, unmarked
from team.posting import safe_text, safe_title
from team.states import State, states_in
from team.transcript import log_excerpt
from team.trust import Trust, owners_of
from tools.github import CheckRun, GitHubError, Project
from tools.github.shapes import Comment, Created, Post, PullRequest, Repository, Review
from tools.plain import one_line, visible

__all__ = ["NOBODY", "Board", "CheckRun", "Issue", "Pull", "Said"]

C = TypeVar("C", bound=Created)

NOBODY = "Nobody is trusted. Name people as @user in .github/CODEOWNERS, on the default branch."

_FILED_AS = "board:label:"
_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d{1,10})\b", re.IGNORECASE)


class Board:
    def __init__(self, project: Project, settings: Settings, about: Repository, trust: Trust) -> None:
        self.repo = about.full_name
        self.default_branch = about.default_branch
        self.clone_url = about.clone_url
        self.trusts_nobody = not trust.owners
        self._project = project
        self._settings = settings
        self._trust = trust
        self._open: dict[int, Issue] = {}

    @classmethod
    async def open(cls, project: Project, settings: Settings) -> Self:
        us = await project.identity()
        about = await project.about()
        trust = Trust(await owners_of(project, about.default_branch), us)
        board = cls(project, settings, about, trust)
        if trust.owners:
            listed = await project.issues(state="open")
            board._open = {each.number: board._issue(each) for each in listed if trust.admits(each)}
        return board

    def issues(self, *states: State) -> list[Issue]:
        """The open ones in those states, or all, oldest first: as the cycle found them, with the team's changes."""
        return [issue for _, issue in sorted(self._open.items()) if not states or issue.state in states]

    async def issue(self, number: int) -> Issue:
        """As it is now, which after a long job may not be as the cycle found it."""
        return self._issue(self._admitted(await self._project.issue(number)))

    async def filed(self, label: str) -> list[Issue]:
        """Our own, open or closed, that have the label or were filed with it: review takes `bug` off an issue."""
        return [
            self._issue(each)
            for each in await self._project.issues(state="all", creator=self._trust.us.login)
            if self._trust.admits(each) and self._trust.is_ours(each) and label.lower() in _labels_ever(each)
        ]

    async def pulls(self) -> list[Pull]:
        """The open ones, oldest first."""
        return [self._pull(each) for each in await self._project.pulls(state="open") if self._trust.admits(each)]

    async def pulls_from(self, branch: str) -> list[Pull]:
        """Open or not, oldest first, from this repository's own branch."""
        listed = await self._project.pulls(state="all", head=f"{self.repo.partition('/')[0]}:{branch}")
        return [pull for each in listed if self._trust.admits(each) and (pull := self._pull(each)).branch == branch]

    async def pull(self, number: int) -> Pull:
        return self._pull(self._admitted(await self._project.pull(number)))

    async def thread(self, number: int) -> list[Said]:
        comments = await self._project.comments(number)
        return [self._said(each, each.created_at) for each in comments if self._trust.admits(each)]

    async def feedback(self, number: int) -> list[Said]:
        """Without drafts and dismissed reviews. A line comment counts from when its review was sent."""
        said = await self.thread(number)
        reviews = {each.id: each for each in await self._project.reviews(number)}
        for review in reviews.values():
            verdict = review.state.lower()
            says_something = verdict in ("approved", "changes_requested") or (verdict == "commented" and review.body)
            if review.submitted_at and says_something and self._trust.admits(review):
                said.append(replace(self._said(review, review.submitted_at), verdict=verdict))
        for each in await self._project.line_comments(number):
            whole = reviews.get(each.review or 0)
            time = whole.submitted_at if whole else each.created_at
            if time and self._trust.admits(each) and not (whole and whole.state == "DISMISSED"):
                line = each.line or each.original_line
                said.append(replace(self._said(each, time), place=one_line(each.path) + f":{line}" * bool(line)))
        return sorted(said, key=lambda each: (each.time, each.id))

    async def checks(self, sha: str) -> list[CheckRun]:
        """The latest run of each check. None at all is no pass: they may not have begun."""
        return await self._project.check_runs(sha)

    async def check_log(self, run: CheckRun) -> str:
        """The end of its log, or else what the check says of itself."""
        log = await self._project.job_log(run) or "\n".join(filter(None, (run.summary, run.text)))
        return log_excerpt(self._settings, log)

    async def comment(self, number: int, text: str, *marks: str) -> Said:
        made = await self._project.comment(number, self._body(text, marks))
        return self._said(made, made.created_at)

    async def file(self, title: str, body: str, labels: Sequence[str], *marks: str) -> Issue:
        body = self._body(body, [*marks, *(_FILED_AS + label.lower() for label in labels)])
        issue = self._issue(await self._project.create_issue(safe_title(self._settings, title), body, labels))
        self._open[issue.number] = issue
        return issue

    async def open_pull(self, branch: str, title: str, body: str, *marks: str, closes: int) -> Pull:
        title, body = safe_title(self._settings, title), self._body(body, marks, f"Closes #{closes}\n\n")
        return self._pull(await self._project.create_pull(title, body, head=branch, base=self.default_branch))

    async def move_to_review(self, issue: Issue) -> None:
        """Adds before it removes, so that a crash leaves two labels, and never none. Doing it again mends that."""
        labels = await self._project.add_label(issue.number, State.IN_REVIEW)
        if State.IN_REVIEW not in states_in(labels):
            raise GitHubError(f"GitHub dropped the label on #{issue.number}. Give the App or token write access.")
        # `backlog` stays: somebody parked the issue while the worker was at it.
        passed = [label for label in labels if set(states_in([label])) - {State.BACKLOG, State.IN_REVIEW}]
        for label in passed:
            await self._project.remove_label(issue.number, label)
        if issue.number in self._open:
            self._open[issue.number] = replace(issue, labels=tuple(each for each in labels if each not in passed))

    async def close(self, number: int) -> None:
        await self._project.close(number)
        self._open.pop(number, None)

    async def token(self) -> str:
        """For git, and never for an agent. Ask just before each use: it may have only five minutes left."""
        return await self._project.token()

    def _admitted(self, found: C) -> C:
        if not self._trust.admits(found):
            raise RefusedError(f"The author of #{found.number} is not in CODEOWNERS, so the team does not read it.")
        return found

    def _body(self, text: str, marks: Sequence[str], opening: str = "") -> str:
        if self.trusts_nobody:  # The team could not read its own post, and so would make it again and again.
            raise RefusedError(NOBODY)
        return marked(opening + safe_text(self._settings, text), marks)

    def _read(self, post: Post) -> tuple[str, bool, tuple[str, ...]]:
        """Its text, whether it is ours, and the marks that count."""
        text, marks = unmarked(post.body or "")
        ours = self._trust.is_ours(post)
        return visible(text), ours, tuple(mark for mark in marks if ours and not mark.startswith(_FILED_AS))

    def _said(self, post: Comment | Review, time: datetime) -> Said:
        text, ours, marks = self._read(post)
        return Said(post.id, post.author, text, time, ours, marks)

    def _issue(self, found: Created) -> Issue:
        body, ours, marks = self._read(found)
        return Issue(
            number=found.number,
            title=one_line(found.title),
            body=body,
            author=found.author,
            url=found.url,
            labels=tuple(label.name for label in found.labels),
            open=found.state == "open",
            created=found.created_at,
            updated=found.updated_at,
            ours=ours,
            marks=marks,
            closed=found.closed_at,
            not_planned=found.state_reason in ("not_planned", "duplicate"),
            reopened=found.state_reason == "reopened",
        )

    def _pull(self, found: PullRequest) -> Pull:
        body, ours, marks = self._read(found)
        here = found.source.lower() == self.repo.lower()
        return Pull(
            number=found.number,
            title=one_line(found.title),
            body=body,
            author=found.author,
            url=found.url,
            branch=found.branch if here else "",
            sha=found.sha,
            base=found.base,
            open=found.state == "open",
            merged=found.merged_at is not None,
            mergeable=found.mergeable,
            draft=found.draft,
            created=found.created_at,
            ours=ours and here,
            marks=marks if here else (),
            closes=tuple(int(number) for number in _CLOSES.findall(found.body or "")),
        )


def _labels_ever(issue: Created) -> set[str]:
    _, marks = unmarked(issue.body or "")
    filed_as = {mark.removeprefix(_FILED_AS) for mark in marks if mark.startswith(_FILED_AS)}
    return filed_as | {label.name.lower() for label in issue.labels}
