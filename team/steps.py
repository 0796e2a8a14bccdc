"""The steps of a cycle. A failure ends one agent's turn; only a rate limit or an unreadable board ends the cycle."""

import logging
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, TypedDict

from core.clock import Clock
from core.errors import PennyError, SettingsError, SpentError, StorageError, unforeseen
from team.board import NOBODY, Board
from team.claude import Claude, UnavailableError
from team.notebook import Notebook
from team.rests import Rests
from team.settings import TeamSettings
from team.shift import Agent, Job, Shift
from tools.github import Project, RateLimitedError

log = logging.getLogger(__name__)

_WHEN = "%d %b %H:%M UTC"
_NO_FAULT_OF_THE_JOB = (RateLimitedError, SettingsError, SpentError, UnavailableError)


@dataclass(frozen=True)
class Report:
    agent: str
    kind: Literal["idle", "resting", "would", "began", "did", "failed"]
    text: str
    wait: timedelta = timedelta()
    """The pause that GitHub asked for."""


@dataclass(frozen=True)
class Office:
    settings: TeamSettings
    clock: Clock
    project: Project
    tell: Callable[[Report], None]
    """Hears each report at once, since a cycle can be long."""
    dry_run: bool = False

    def shift(self, agent: Agent, board: Board) -> Shift:
        """Issue numbers mean nothing in another repository, so each has notes of its own. The money is shared."""
        folder = self.settings.folder
        notebook = Notebook(folder / "notes" / board.repo.lower() / agent.name, read_only=self.dry_run)
        claude = Claude(self.settings, self.clock, Notebook(folder / "notes", read_only=self.dry_run))
        return Shift(agent, self.settings, self.clock, board, notebook, claude)


class Cycle(TypedDict):
    due: list[Agent]
    board: Board | None
    found: tuple[Shift, Job] | None
    reports: Annotated[list[Report], operator.add]


async def survey(office: Office, state: Cycle) -> dict[str, Any]:
    try:
        board = await Board.open(office.project, office.settings)
    except Exception as error:  # noqa: BLE001
        return _failed(office, "team", f"read {office.project.name}", error) | {"due": []}
    if board.trusts_nobody:
        return _told(office, Report("team", "failed", NOBODY)) | {"due": []}
    return {"board": board}


async def look(office: Office, state: Cycle) -> dict[str, Any]:
    agent, *later = state["due"]
    assert state["board"]
    shift, reports = office.shift(agent, state["board"]), []
    try:
        rests = Rests(shift.notebook)
        async for job in agent.jobs(shift):
            if until := rests.until(job.key, office.clock.now()):
                reports.append(Report(agent.name, "resting", f"Waits until {until:{_WHEN}} to {job.what}."))
            elif office.dry_run:
                reports.append(Report(agent.name, "would", f"Would {job.what}."))
            else:
                return {"due": later, "found": (shift, job)}
    except Exception as error:  # noqa: BLE001
        return {"due": later} | _failed(office, agent.name, "look for work", error)
    return {"due": later} | _told(office, *reports or [Report(agent.name, "idle", "Nothing to do.")])


async def work(office: Office, state: Cycle) -> dict[str, Any]:
    assert state["found"]
    shift, job = state["found"]
    name = shift.agent.name
    office.tell(Report(name, "began", f"Starting to {job.what}."))
    try:
        outcome = await _attempt(shift, job)
    except Exception as error:  # noqa: BLE001
        return {"found": None} | _failed(office, name, job.what, error, _rest_of(shift, job))
    return {"found": None} | _told(office, Report(name, "did", outcome))


async def _attempt(shift: Shift, job: Job) -> str:
    rests = Rests(shift.notebook)
    try:
        outcome = await job.run()
    except Exception as error:
        if not isinstance(error, _NO_FAULT_OF_THE_JOB):
            rests.begin(job.key, shift.clock.now())
        raise
    rests.end(job.key)
    return outcome


def _rest_of(shift: Shift, job: Job) -> datetime | None:
    with suppress(StorageError):  # That may be the very failure to report.
        return Rests(shift.notebook).until(job.key, shift.clock.now())
    return None


def _failed(office: Office, who: str, what: str, error: Exception, rest: datetime | None = None) -> dict[str, Any]:
    """Says what failed, why, and what comes next."""
    if isinstance(error, RateLimitedError):
        until = office.clock.now() + error.wait
        text = f"Could not {what}. GitHub has had too many requests, so everyone waits until {until:{_WHEN}}."
        return _told(office, Report(who, "failed", text, error.wait)) | {"due": []}
    if not isinstance(error, PennyError):
        log.error("%s broke.", who, exc_info=error)
    why = str(error) if isinstance(error, PennyError) else unforeseen(error)
    then = f"after {rest:{_WHEN}}" if rest else "at the next look"
    return _told(office, Report(who, "failed", f"Could not {what}. {why.rstrip('.')}. The next try is {then}."))


def _told(office: Office, *reports: Report) -> dict[str, Any]:
    for report in reports:
        office.tell(report)
    return {"reports": list(reports)}
