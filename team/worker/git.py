"""Runs git with no hook, no prompt, and none of the owner's configuration."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import TooLargeError
from core.markup import printable
from core.text import shorten
from team.claude import bare_environment
from tools.git import GitError
from tools.programs import Ended, run_program

SECONDS = 600

# Collecting garbage is unsafe wherever objects are borrowed: it would see no reference to them.
_OPTIONS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
_UNATTENDED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_AUTHOR_NAME": "penny-team",
    "GIT_AUTHOR_EMAIL": "penny-team@noreply.invalid",
    "GIT_COMMITTER_NAME": "penny-team",
    "GIT_COMMITTER_EMAIL": "penny-team@noreply.invalid",
}


@dataclass(frozen=True)
class Git:
    repository: Path
    """Always named, or git would climb from a damaged worktree to some repository of the owner's."""
    folder: Path
    redact: Callable[[str], str]
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def over(self, worktree: Path) -> "Git":
        return replace(self, folder=worktree, environment={**self.environment, "GIT_WORK_TREE": str(worktree)})

    async def __call__(self, *arguments: str, given: str = "") -> str:
        ended = await self._run(arguments, given)
        if ended.status:
            said = self.redact(printable((ended.errors or ended.output).decode(errors="replace")))
            raise GitError(f"git {arguments[0]} failed: {shorten(' '.join(said.split()), 600)}")
        if ended.cut:
            raise TooLargeError(f"git {arguments[0]} listed more than I can take in.")
        return ended.output.decode(errors="replace").removesuffix("\n")

    async def succeeds(self, *arguments: str) -> bool:
        return not (await self._run(arguments, "")).status

    async def _run(self, arguments: tuple[str, ...], given: str) -> Ended:
        command = ["git", *(part for option in _OPTIONS for part in ("-c", option)), *arguments]
        environment = bare_environment() | _UNATTENDED | {"GIT_DIR": str(self.repository), **self.environment}
        ended = await run_program(command, self.folder, environment, SECONDS, given=given.encode(errors="replace"))
        if ended.status is None:
            raise GitError(f"I stopped git {arguments[0]} after {SECONDS} s. Check the network and TEAM_GIT_URL.")
        return ended
