"""Schedules and reminders, for a page or a script. Code alone reads their timings."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, Field

from core.errors import InputError
from core.messages import Time, checked_text
from memory.schedules import MAX_TASK_CHARS, zone_name
from memory.schema import ScheduleKind, ScheduleRow
from nodes.timing.request import read_timing
from nodes.timing.timing import WHEN, Timing, timing_of
from nodes.timing.wording import described, local
from penny.api.dependencies import ThePenny
from penny.timetable.entries import entry

router = APIRouter(prefix="/api")

_Id = Annotated[int, Path(ge=0, lt=2**63)]
_Task = Annotated[str, Field(min_length=1, max_length=MAX_TASK_CHARS)]
_Timing = Annotated[str, Field(max_length=200)]
_GONE = "There is no such schedule. It may have run, or been cancelled."


class Understood(BaseModel):
    next_run: Time
    next_run_in_words: str
    repeat: str | None


class Schedule(Understood):
    id: int
    number: int
    kind: ScheduleKind
    task: str
    failing: bool


class Listing(BaseModel):
    schedules: list[Schedule]
    zone: str


class Typed(BaseModel):
    timing: _Timing


class New(BaseModel):
    task: _Task
    timing: _Timing
    kind: ScheduleKind = "task"


class Changes(BaseModel):
    task: _Task | None = None
    timing: _Timing | None = None
    kind: ScheduleKind | None = None


@router.get("/schedules")
async def listing(penny: ThePenny) -> Listing:
    """Oldest first, with times in the owner's zone."""
    now = await penny.services.now()
    rows = sorted(await penny.services.memory.schedules.all(now), key=lambda row: row.id)
    return Listing(schedules=[_shown(row, now) for row in rows], zone=zone_name(now) or f"{now:%Z}")


@router.post("/schedules", status_code=201)
async def create(penny: ThePenny, new: New) -> Schedule:
    services, now = penny.services, await penny.services.now()
    task = services.settings.redact(checked_text(new.task))
    return _shown(await services.memory.schedules.add(entry(new.kind, task, _timing(new.timing, now), now)), now)


@router.post("/schedules/preview")
async def preview(penny: ThePenny, typed: Typed) -> Understood:
    """How a timing would be read. Nothing is stored."""
    now = await penny.services.now()
    return _understood(_timing(typed.timing, now), now)


@router.put("/schedules/{schedule_id}")
async def change(penny: ThePenny, schedule_id: _Id, changes: Changes) -> Schedule:
    """What is left out stays as it is."""
    services, now = penny.services, await penny.services.now()
    old = await _find(penny, schedule_id, now)
    task = services.settings.redact(checked_text(changes.task)) if changes.task else old.task
    timing = Timing(old.next_run, old.rule) if changes.timing is None else _timing(changes.timing, now)
    if not (row := await services.memory.schedules.change(old.id, entry(changes.kind or old.kind, task, timing, now))):
        raise HTTPException(404, _GONE)
    return _shown(row, now)


@router.delete("/schedules/{schedule_id}", status_code=204)
async def cancel(penny: ThePenny, schedule_id: _Id) -> None:
    row = await _find(penny, schedule_id, await penny.services.now())
    await penny.services.memory.schedules.remove([row.id])


async def _find(penny: ThePenny, schedule_id: int, now: datetime) -> ScheduleRow:
    for row in await penny.services.memory.schedules.all(now):
        if row.id == schedule_id:
            return row
    raise HTTPException(404, _GONE)


def _timing(text: str, now: datetime) -> Timing:
    if not (said := read_timing(text)):
        raise InputError(f"I couldn't make out the timing. {WHEN}")
    return timing_of(said, now)


def _understood(timing: Timing, now: datetime) -> Understood:
    return Understood(
        next_run=timing.first.astimezone(now.tzinfo),
        next_run_in_words=local(timing.first, now),
        repeat=described(timing.rule) if timing.rule else None,
    )


def _shown(row: ScheduleRow, now: datetime) -> Schedule:
    return Schedule(
        id=row.id,
        number=row.number,
        kind=row.kind,
        task=row.task,
        failing=row.failing,
        **dict(_understood(Timing(row.next_run, row.rule), now)),
    )
