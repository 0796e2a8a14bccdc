"""What an agent is, and what it is handed for one cycle."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from core.clock import Clock
from team.board import Board
from team.claude import Claude, Grant
from team.notebook import Notebook
from team.settings import TeamSettings
from team.states import State

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Job:
    key: str
    """Names the work and what it answers, such as `7:comment:412`. The same work has the same key after a crash."""
    what: str
    """For the log and `--dry-run`, such as "answer the feedback on #7". It holds nobody's words."""
    run: Callable[[], Awaitable[str]]
    """Does it, and says what came of it. A `PennyError` makes the job rest before its next try."""


@dataclass(frozen=True)
class Agent:
    name: str
    does: str
    jobs: Callable[["Shift"], AsyncIterator[Job]]
    """What there is to do, the most urgent first. Looking writes nothing to GitHub, and spends nothing."""
    states: tuple[State, ...] = ()
    every: timedelta = timedelta(minutes=5)
    grant: Grant | None = None
    """None for an agent that does not use the CLI."""
    off: str = ""
    """What to set, if it cannot run."""


@dataclass(frozen=True)
class Shift:
    agent: Agent
    settings: TeamSettings
    clock: Clock
    board: Board
    notebook: Notebook
    """This agent's own."""
    claude: Claude

    async def ask(self, prompt: str, shape: type[M], *, folder: Path | None = None, key: str | None = None) -> M:
        """One run of the CLI, in `folder` or an empty one. An answer is kept by its `key`, so it is paid for once."""
        assert self.agent.grant
        if key and (kept := self.notebook.answer(key, shape)):
            return kept
        role = (files("team") / "prompts" / f"{self.agent.name}.md").read_text(encoding="utf-8")
        answer = await self.claude.ask(self.agent.grant, role, prompt, shape, folder)
        if key:
            self.notebook.keep_answer(key, answer)
        return answer
