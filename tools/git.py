"""Commits and pushes in two steps. A plan names objects by their hashes, so later edits cannot change what it does."""

import asyncio
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from core.cancelling import unbroken
from core.errors import InputError, PennyError, RefusedError, TooLargeError
from core.markup import printable
from core.text import shorten
from tools.programs import Ended, inherited, run_program

MAX_FILES = 200

_OWNERS = (
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM", "GIT_SSH_COMMAND", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY",
)  # fmt: skip
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
}
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_CHANGES = {"A": "new", "D": "deleted"}


class GitError(PennyError):
    """Git failed, and this is what it said."""


@dataclass(frozen=True)
class CommitPlan:
    branch: str
    parent: str
    """Empty for the first commit."""
    tree: str
    changes: Mapping[str, str]
    """Each file, and whether it is new, changed or deleted."""
    left_out: Sequence[str]


@dataclass(frozen=True)
class PushPlan:
    branch: str
    commit: str
    remote: str
    urls: Sequence[str]
    commits: Sequence[str]
    """A short hash and a subject for each that the remote lacked at the last fetch. Newest first."""
    files: Sequence[str]
    """What those add or change."""


@dataclass(frozen=True)
class Repository:
    root: Path
    seconds: float
    redact: Callable[[str], str]

    async def plan_commit(self, named: Sequence[str], allowed: Callable[[str], bool]) -> CommitPlan:
        """The named files; else what is staged; else every change. The index and the branch are left alone."""
        await self._require_top()
        await self._require_calm()
        branch = await self._branch()
        if not await self._maybe("var", "GIT_COMMITTER_IDENT"):
            raise InputError("Git doesn't know who you are. Set user.name and user.email with git config.")
        listed = await self._git("status", "--porcelain", "-z", "--no-renames", "-uall", "--", *named)
        # A path that ends in a slash is another repository, which merely lies inside this one.
        states = {entry[3:]: entry[:2] for entry in _entries(listed) if not entry.endswith("/")}
        if any("U" in state or state in ("AA", "DD") for state in states.values()):
            raise InputError(f"{self.root.name} has conflicts. Resolve them first.")
        staged = {} if named else {path: state[0] for path, state in states.items() if state[0] not in " ?"}
        wanted = staged or {path: state.strip()[-1] for path, state in states.items()}
        if len(wanted) > MAX_FILES:
            raise TooLargeError(f"{len(wanted):,} files have changed, too many to show you. Name fewer, or stage them.")
        left_out = [path for path, state in wanted.items() if state != "D" and not allowed(path)]

        parent = await self._maybe("rev-parse", "--verify", f"refs/heads/{branch}")
        base = parent or await self._git("hash-object", "-t", "tree", "--stdin")
        with _scratch_index() as index:
            if staged:
                await asyncio.to_thread(shutil.copy2, await self._inside("index"), index)
                if left_out:
                    await self._git("reset", "-q", base, "--", *left_out, index=index)
            else:
                await self._git("read-tree", base, index=index)
                paths = [path for path in wanted if path not in left_out]
                await self._git("update-index", "--add", "--remove", "--replace", "--", *paths, index=index)
            tree = await self._git("write-tree", index=index)
        found = _entries(await self._git("diff-tree", "-r", "-z", "--name-status", "--no-renames", base, tree))
        changes = {path: _CHANGES.get(kind, "changed") for kind, path in zip(found[::2], found[1::2], strict=True)}
        return CommitPlan(branch, parent, tree, changes, left_out)

    async def commit(self, plan: CommitPlan, message: str) -> str:
        """The new commit's hash."""
        if await self._maybe("rev-parse", "--verify", f"refs/heads/{plan.branch}") != plan.parent:
            raise GitError(f"{plan.branch} has moved since I asked you, so I committed nothing. Ask again.")
        await self._require_calm()
        await self._pre_commit(plan.tree)
        signed = ["-S"] * (await self._maybe("config", "--bool", "commit.gpgSign") == "true")
        parents = ["-p", plan.parent] * bool(plan.parent)
        commit = await self._git("commit-tree", *signed, *parents, plan.tree, given=f"{message}\n")
        await unbroken(self._advance(plan, commit))
        return commit

    async def plan_push(self, remote: str, branch: str) -> PushPlan:
        """By default the current branch, to its own remote."""
        await self._require_top()
        branch = branch or await self._branch()
        if not (commit := await self._maybe("show-ref", "--verify", "--hash", f"refs/heads/{branch}")):
            raise InputError(f"{self.root.name} has no commits on a branch “{shorten(branch, 60)}”.")
        remote = await self._remote(remote, branch)
        known = await self._maybe("show-ref", "--verify", "--hash", f"refs/remotes/{remote}/{branch}")
        if known and not await self._git("rev-list", "-1", commit, "--not", known, "--"):
            raise InputError(f"There is nothing to push: {remote} already has all of {branch}.")
        if known and await self._git("rev-list", "-1", known, "--not", commit, "--"):
            raise RefusedError(f"{remote} has commits that {branch} lacks, and I never force a push. Pull first.")
        new = ("--no-show-signature", commit, "--not", known or f"--remotes={remote}", "--")
        commits = _entries(await self._git("log", "-z", "--format=%h %<(70,trunc)%s", *new))
        files = _entries(await self._git("log", "-z", "--format=", "--name-only", "--diff-filter=d", *new))
        return PushPlan(branch, commit, remote, await self._urls(remote), commits, sorted(set(files)))

    async def push(self, plan: PushPlan) -> None:
        if await self._urls(plan.remote) != plan.urls:
            raise GitError(f"The address of {plan.remote} has changed since I asked you, so I pushed nothing.")
        only = ("--no-follow-tags", "--recurse-submodules=no")
        await self._git("push", *only, "--", plan.remote, f"{plan.commit}:refs/heads/{plan.branch}")

    async def _advance(self, plan: CommitPlan, commit: str) -> None:
        await self._git("update-ref", "-m", "commit: by Penny", f"refs/heads/{plan.branch}", commit, plan.parent)
        if await self._maybe("symbolic-ref", "HEAD") == f"refs/heads/{plan.branch}":
            try:
                await self._git("reset", "-q", commit, "--", *plan.changes)
            except GitError as error:
                raise GitError(f"I committed {commit[:7]}, but the index lags behind: run git reset. {error}") from None

    async def _pre_commit(self, tree: str) -> None:
        """The hook may object. What it stages is dropped, since the owner never saw it."""
        if os.access(hook := await self._inside("hooks/pre-commit"), os.X_OK):
            with _scratch_index() as index:
                await self._git("read-tree", tree, index=index)
                self._check("pre-commit", await self._run([str(hook)], index))

    async def _require_top(self) -> None:
        """Otherwise git would climb to a repository that holds this folder, and is not listed."""
        if not (self.root / ".git").exists() or Path(await self._git("rev-parse", "--show-toplevel")) != self.root:
            raise RefusedError(f"{self.root} is not the top of a git repository. Check GIT_REPOSITORIES.")

    async def _branch(self) -> str:
        if not (head := await self._maybe("symbolic-ref", "HEAD")):
            raise InputError(f"{self.root.name} is on no branch. Switch to one first.")
        return head.removeprefix("refs/heads/")

    async def _require_calm(self) -> None:
        folder = await self._inside(".")
        if any((folder / name).exists() for name in _UNFINISHED):
            raise InputError(f"{self.root.name} is in the middle of a merge or rebase. Finish that first.")

    async def _remote(self, named: str, branch: str) -> str:
        remotes = (await self._git("remote")).split()
        for key in (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"):
            named = named or await self._maybe("config", key)
        if (remote := named or (remotes[0] if len(remotes) == 1 else "origin")) not in remotes:
            cure = f"It has {', '.join(remotes)}." if remotes else "Add one with git remote add."
            raise InputError(f"{self.root.name} has no remote “{shorten(remote, 60)}”. {cure}")
        return remote

    async def _urls(self, remote: str) -> list[str]:
        return (await self._git("remote", "get-url", "--push", "--all", "--", remote)).splitlines()

    async def _inside(self, name: str) -> Path:
        return self.root / await self._git("rev-parse", "--git-path", name)

    async def _maybe(self, *arguments: str) -> str:
        """For a question to which git answers no by failing."""
        ended = await self._run(["git", *arguments])
        return "" if ended.status else self._check(f"git {arguments[0]}", ended)

    async def _git(self, *arguments: str, index: Path | None = None, given: str = "") -> str:
        ended = await self._run(["git", "--literal-pathspecs", *arguments], index, given)
        return self._check(f"git {arguments[0]}", ended)

    async def _run(self, arguments: Sequence[str], index: Path | None = None, given: str = "") -> Ended:
        environment = inherited(*_OWNERS) | _UNATTENDED | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return await run_program(arguments, self.root, environment, self.seconds, given=given.encode())

    def _check(self, name: str, ended: Ended) -> str:
        if ended.status is None:
            raise GitError(f"I stopped {name} after {self.seconds:g} s (GIT_TIMEOUT). Check how far it got.")
        if ended.status:
            said = self.redact(printable((ended.errors or ended.output).decode(errors="replace")))
            raise GitError(f"{name} failed: {shorten(' '.join(said.replace('hint:', '').split()), 600)}")
        if ended.cut:
            raise TooLargeError(f"{name} listed more than I can take in. Do this one yourself.")
        return os.fsdecode(ended.output).removesuffix("\n")


def host_of(url: str) -> str | None:
    """Of a remote's address. None for a folder on this machine."""
    match = re.match(r"[\w+]+://(?:[^/]*@)?([^/]*)|(?:[^/:]*@)?([^/:]+):", url)
    return (match[1] or match[2]) if match else None


def _entries(listed: str) -> list[str]:
    return [entry for entry in listed.split("\0") if entry]


@contextmanager
def _scratch_index() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder) / "index"
