"""Which errors become bugs. One waits in the notebook until GitHub shows it, so that no failure loses it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from functools import partial

from pydantic import AwareDatetime, BaseModel

from team.board import Issue
from team.marks import details
from team.monitor.faults import Fault, fault_in
from team.monitor.following import Bookmark, new_errors
from team.monitor.installed import Installed
from team.monitor.reports import Report, body, briefing
from team.settings import TeamSettings
from team.shift import Job, Shift
from team.states import State

log = logging.getLogger(__name__)

CAPS = {timedelta(hours=1): 3, timedelta(days=1): 6}
"""Bugs filed in so long. One cause can break many things, and each bug sets the worker spending."""
TIME_TO_UPGRADE = timedelta(days=3)
MAX_WAITING = 200
_DECLINED = {"wontfix", "invalid", "duplicate"}
_MARK = "monitor:error"
_PAGE = "errors"


class Sighting(BaseModel):
    fault: Fault
    last: AwareDatetime


class Watch(BaseModel):
    """One page, so that the bookmark never moves past an error that is not noted."""

    bookmark: Bookmark | None = None
    waiting: dict[str, Sighting] = {}


async def jobs(shift: Shift) -> AsyncIterator[Job]:
    noted = shift.notebook.read(_PAGE, Watch)
    watch = await asyncio.to_thread(caught_up, shift.settings, noted)
    if watch != noted:
        shift.notebook.write(_PAGE, watch)
    if not watch.waiting:
        return
    filed = [issue for issue in await shift.board.filed(State.BUG) if details(issue.marks, _MARK)]
    # Our own reports list whole tracebacks, and so name more than they are about.
    others = [issue for issue in shift.board.issues() if not details(issue.marks, _MARK)]
    work = [f"{issue.title}\n{issue.body}" for issue in others]
    work += [f"{pull.title}\n{pull.body}" for pull in await shift.board.pulls()]
    now, found = shift.clock.now(), []
    for signature, seen in list(watch.waiting.items()):
        earlier = [issue for issue in filed if signature in details(issue.marks, _MARK)]
        if any(_covers(issue, min(seen.last, now)) for issue in earlier) or any(map(seen.fault.is_named_in, work)):
            _strike(shift, signature)
        else:
            run = partial(_file, shift, seen.fault, earlier[-1] if earlier else None)
            found.append(Job(f"{signature}:{len(earlier)}", f"file a bug for {seen.fault}", run))
    if all(sum(now - issue.created < span for issue in filed) < cap for span, cap in CAPS.items()):
        for job in found:
            yield job


def caught_up(settings: TeamSettings, watch: Watch) -> Watch:
    entries, bookmark = new_errors(settings, watch.bookmark)
    waiting, code, passed_over = dict(watch.waiting), Installed(), 0
    for entry in entries:
        fault = fault_in(entry, code)
        if seen := waiting.get(signature := fault.signature):
            waiting[signature] = Sighting(fault=seen.fault, last=max(seen.last, entry.time))
        elif len(waiting) < MAX_WAITING:
            waiting[signature] = Sighting(fault=fault, last=entry.time)
        else:
            passed_over += 1
    if passed_over:
        log.warning(
            "%d kinds of error wait, so %d more were passed over. See `penny errors`.", MAX_WAITING, passed_over
        )
    return Watch(bookmark=bookmark, waiting=waiting)


def _covers(issue: Issue, logged: datetime) -> bool:
    """For a while after a fix she still runs the old code. An error that comes later shows that the fix failed."""
    declined = issue.not_planned or bool(_DECLINED & {label.lower() for label in issue.labels})
    return declined or not issue.closed or logged < issue.closed + TIME_TO_UPGRADE


async def _file(shift: Shift, fault: Fault, earlier: Issue | None) -> str:
    before = earlier.number if earlier else None
    report = await shift.ask(briefing(fault, before), Report, key=f"{fault.signature}:{before}")
    text = body(report, fault, before)
    issue = await shift.board.file(report.title, text, [State.BUG], f"{_MARK}:{fault.signature}")
    _strike(shift, fault.signature)
    return f"Filed #{issue.number}."


def _strike(shift: Shift, signature: str) -> None:
    watch = shift.notebook.read(_PAGE, Watch)
    watch.waiting.pop(signature, None)
    shift.notebook.write(_PAGE, watch)
