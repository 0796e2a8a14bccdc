"""The clone, and a worktree of it for each issue. The agent's code runs here, so the token never comes here."""

import asyncio
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core.errors import StorageError
from team.settings import TeamSettings
from team.worker.git import Git
from tools.git import GitError
from tools.redaction import without_secrets


def branch_of(issue: int) -> str:
    """No word of the title is in it, since a title can be edited."""
    return f"issue-{issue}-worker"


@dataclass(frozen=True)
class Bench:
    """A worktree, as the agent finds it."""

    folder: Path
    tree: str
    parents: tuple[str, ...]
    conflicts: tuple[str, ...] = ()


class Workshop:
    def __init__(self, settings: TeamSettings) -> None:
        """Each repository has its own, or what one left in a worktree would turn up in another's."""
        assert settings.github_repo
        home = settings.folder.absolute() / "code" / settings.github_repo.lower()
        self.clone = home / "clone.git"
        self._worktrees = home / "worktrees"
        self._git = Git(self.clone, home, partial(without_secrets, settings))

    def issues(self) -> list[int]:
        """Those that have a worktree."""
        found = (re.fullmatch(r"issue-([1-9][0-9]*)", path.name) for path in self._worktrees.glob("issue-*"))
        return sorted(int(match[1]) for match in found if match)

    async def open(self) -> list[str]:
        """The commits that a fetch need not bring again. Settings and locks of an earlier run are dropped."""
        with _storing(self.clone):
            self._git.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._worktrees.mkdir(exist_ok=True)
            for left in (self.clone / "config", *self.clone.glob("*.lock"), *self.clone.glob("refs/**/*.lock")):
                left.unlink(missing_ok=True)
        await self._git("init", "--bare", "--template=")
        return (await self._git("rev-parse", "--branches")).split()

    async def prepare(self, issue: int, start: str, default: str, *, merge: bool) -> Bench:
        """Ignored files stay from job to job, so that an environment is built once."""
        folder = self._folder(issue)
        git = Git(self.clone / "worktrees" / folder.name, folder, self._git.redact).over(folder)
        await self._git("update-ref", "refs/heads/default", default)
        if not await self._reuse(git, issue, start):
            await self.remove(issue)
            await self._git("worktree", "add", "--force", "-B", branch_of(issue), str(folder), start)
        if not merge or await git.succeeds("merge-base", "--is-ancestor", default, start):
            return Bench(folder, await git("write-tree"), (start,))
        conflicts: list[str] = []
        try:
            await git("merge", "--no-commit", "--no-ff", "refs/heads/default")
        except GitError:
            if not (conflicts := (await git("diff", "--name-only", "--diff-filter=U", "-z")).split("\0")[:-1]):
                raise
            await git("add", "--update")
        return Bench(folder, await git("write-tree"), (start, default), tuple(conflicts))

    async def remove(self, issue: int) -> None:
        folder = self._folder(issue)
        for path in (self.clone / "worktrees" / folder.name, folder):
            with _storing(path), suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, path)
        with _storing(self.clone):
            (self.clone / "refs" / "heads" / branch_of(issue)).unlink(missing_ok=True)

    async def _reuse(self, git: Git, issue: int, start: str) -> bool:
        return (
            (git.folder / ".git").is_file()
            and await git.succeeds("checkout", "--force", "-B", branch_of(issue), start)
            and await git.succeeds("clean", "-ffd")
        )

    def _folder(self, issue: int) -> Path:
        return self._worktrees / f"issue-{issue}"


@contextmanager
def _storing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot change {path}: {error.strerror or error}. Check TEAM_HOME.") from error
