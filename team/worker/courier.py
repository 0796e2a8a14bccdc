"""Fetches, commits and pushes from a repository that is made for the moment, and borrows only the clone's objects.

None exists while the agent or its code runs, so no hook, filter or setting of theirs is ever in one.
"""

from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import RefusedError
from team.shift import Shift
from team.worker.git import Git
from team.worker.workshop import Bench, Workshop, branch_of
from tools.git import GitError
from tools.programs import inherited
from tools.redaction import without_secrets

_TRAILER = "Team-Job"


@dataclass(frozen=True)
class Tips:
    default: str
    branch: str
    """Empty before the first push."""


@dataclass(frozen=True)
class Courier:
    git: Git
    shift: Shift
    branch: str

    async def fetch(self, known: Sequence[str]) -> Tips:
        # A pattern, because git fails on a plain name that does not exist yet.
        wanted = (f"refs/heads/{self.shift.board.default_branch}:refs/default", f"refs/heads/{self.branch}*:refs/own*")
        options = ("--no-tags", "--no-recurse-submodules", *(f"--negotiation-tip={commit}" for commit in known))
        await self._remotely("fetch", options, wanted)
        listed = await self.git("for-each-ref", "--format=%(refname) %(objectname)")
        found = dict(line.split(" ") for line in listed.splitlines())
        return Tips(found["refs/default"], found.get("refs/own", ""))

    async def pushed_for(self, key: str, tips: Tips) -> str | None:
        """What the agent said of a job's commit, if a run that was cut short already pushed it."""
        if not tips.branch:
            return None
        for body in (await self.git("log", "-z", "--format=%b", f"{tips.default}..{tips.branch}")).split("\0"):
            summary, _, trailer = body.strip().rpartition("\n")
            if trailer == f"{_TRAILER}: {key}":
                return summary.strip()
        return None

    async def holds(self, commit: str, ancestor: str) -> bool:
        return await self.git.succeeds("merge-base", "--is-ancestor", ancestor, commit)

    async def snapshot(self, bench: Bench) -> str:
        """The tree of the worktree's files, whatever the agent did to its index or its branch."""
        git = self.git.over(bench.folder)
        await git("read-tree", bench.tree)
        await git("add", "--all")
        return await git("write-tree")

    async def commit(self, tree: str, parents: Sequence[str], message: str, key: str) -> str:
        given = f"{self.git.redact(message).replace(chr(0), '')}\n\n{_TRAILER}: {key}\n"
        return await self.git("commit-tree", *(part for each in parents for part in ("-p", each)), tree, given=given)

    async def push(self, commit: str, before: Tips) -> None:
        """Never by force: what a person pushed meanwhile is merged in."""
        if self.branch == self.shift.board.default_branch:
            raise RefusedError(f"{self.branch} is the default branch, to which I never push.")
        now = (await self.fetch([before.branch or before.default, before.default])).branch
        if now != before.branch:
            moved = GitError(f"{self.branch} changed while the agent worked, so the next try starts from there.")
            if not now or (before.branch and not await self.holds(now, before.branch)):
                raise moved
            try:
                tree = await self.git("merge-tree", "--write-tree", now, commit)
            except GitError:
                raise moved from None
            commit = await self.git("commit-tree", "-p", now, "-p", commit, "-m", f"Merge {self.branch}", tree)
        await self._remotely("push", ["--no-follow-tags"], [f"{commit}:refs/heads/{self.branch}"])

    async def _remotely(self, verb: str, options: Sequence[str], refs: Sequence[str]) -> None:
        """The token is asked for each time, as a run can outlast one. Anybody can read arguments, so it is in none."""
        url = self.shift.settings.team_git_url or self.shift.board.clone_url
        environment = {**inherited(), **self.git.environment}
        if url.startswith(("https://", "http://")):
            login = b64encode(f"x-access-token:{await self.shift.board.token()}".encode()).decode()
            environment |= {
                "GIT_CONFIG_COUNT": "2",
                "GIT_CONFIG_KEY_0": "http.extraHeader",
                "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}",
                "GIT_CONFIG_KEY_1": "http.followRedirects",  # The header would follow too.
                "GIT_CONFIG_VALUE_1": "false",
            }
        await replace(self.git, environment=environment)(verb, "--quiet", *options, "--", url, *refs)


@asynccontextmanager
async def courier_for(shift: Shift, issue: int) -> AsyncIterator[Courier]:
    borrowed = {"GIT_OBJECT_DIRECTORY": str(Workshop(shift.settings).clone / "objects")}
    with TemporaryDirectory(prefix="penny-team-") as name:
        git = Git(Path(name), Path(name), partial(without_secrets, shift.settings), borrowed)
        await git("init", "--bare", "--template=")
        yield Courier(git, shift, branch_of(issue))
