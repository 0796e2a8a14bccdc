"""The privacy ledger, by the owner's days and by host."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from core.messages import Time
from memory.ledger import Recipient
from memory.paging import BOOKMARK
from memory.schedules import zone_name
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")

MAX_DAYS = 366


class Day(BaseModel):
    day: date
    away: int
    """Requests to other machines."""
    here: int


class Host(BaseModel):
    host: str
    here: bool
    requests: int
    purposes: dict[str, int]


class Overview(BaseModel):
    zone: str
    days: list[Day]
    hosts: list[Host]


class Entry(BaseModel):
    time: Time
    purpose: str
    sent: str
    run_id: str | None


class Entries(BaseModel):
    entries: list[Entry]
    older: str | None
    """Give it as `before` for the next page."""


async def _midnights(
    penny: ThePenny,
    days: Annotated[int, Query(ge=1, le=MAX_DAYS)] = 7,
    until: Annotated[date | None, Query(ge=date(2000, 1, 1), le=date(2999, 1, 1))] = None,
) -> list[datetime]:
    """The bounds of so many of the owner's days, of which the last is `until`, or today."""
    now = await penny.services.now()
    last = datetime.combine(until or now.date(), time(), now.tzinfo)
    return [last + timedelta(days=ahead) for ahead in range(1 - days, 2)]


_Midnights = Annotated[list[datetime], Depends(_midnights)]


@router.get("/ledger")
async def overview(penny: ThePenny, midnights: _Midnights) -> Overview:
    by_day = await penny.services.memory.ledger.recipients_between(midnights)
    return Overview(
        zone=zone_name(midnights[-1]) or f"{midnights[-1]:%Z}",
        days=[_day(start.date(), recipients) for start, recipients in zip(midnights, by_day, strict=False)],
        hosts=_hosts(list(chain.from_iterable(by_day))),
    )


@router.get("/ledger/entries")
async def entries(
    penny: ThePenny,
    midnights: _Midnights,
    host: Annotated[str, Query(max_length=300)],
    before: Annotated[str | None, Query(pattern=BOOKMARK)] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
) -> Entries:
    """Newest first, with times in the owner's zone."""
    start, end = midnights[0], midnights[-1]
    found = await penny.services.memory.ledger.sent_to(host, start, end, before, limit)
    shown = [
        Entry(time=row.time.astimezone(end.tzinfo), purpose=row.purpose, sent=row.sent, run_id=row.run_id)
        for row in found.rows
    ]
    return Entries(entries=shown, older=found.older)


def _day(day: date, recipients: list[Recipient]) -> Day:
    here = sum(each.requests for each in recipients if each.here)
    return Day(day=day, here=here, away=sum(each.requests for each in recipients) - here)


def _hosts(recipients: list[Recipient]) -> list[Host]:
    """The busiest first. But pages come from many hosts, and must not crowd out the few services that see more."""
    counts = defaultdict[str, Counter[str]](Counter)
    for each in recipients:
        counts[each.host][each.purpose] += each.requests
    away = {each.host for each in recipients if not each.here}
    hosts = [
        Host(host=host, here=host not in away, requests=purposes.total(), purposes=dict(purposes.most_common()))
        for host, purposes in counts.items()
    ]
    return sorted(hosts, key=lambda each: (set(each.purposes) == {"page"}, -each.requests, each.host))
