"""The owner's days: which one is meant, and all that was written on it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import groupby

from pydantic import BaseModel

from core.errors import InputError
from core.hours import DAY
from core.text import shorten
from memory.schema.journal import JournalRow

_AGO = {"": 0, "today": 0, "tonight": 0, "yesterday": 1, "last night": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EARLIEST = date(1900, 1, 1)

DAY_NAME = rf"today|tonight|yesterday|last night|(?:last )?(?:{'|'.join(_WEEKDAYS)})|\d{{4}}-\d\d-\d\d"


class Day(BaseModel, frozen=True):
    date: date
    wins: list[str]
    blockers: list[str]
    mood_score: int | None
    """The last one given, so that a slip can be put right."""
    energy_score: int | None
    mood_scores: list[int]
    energy_scores: list[int]
    mood_text: str
    energy_text: str
    note: str
    remember_tomorrow: str
    project: str
    weekly_review_flag: bool


def day_meant(typed: str, now: datetime) -> date:
    """A weekday is the latest such day. Nothing lies in the future."""
    text, today, day = " ".join(typed.lower().split()), now.date(), None
    if text in _AGO:
        return today - _AGO[text] * DAY
    if (name := text.removeprefix("last ")) in _WEEKDAYS:
        return today - DAY * ((today.weekday() - _WEEKDAYS.index(name)) % 7 or 7 * (name != text))
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text.upper())
            day = (moment.astimezone(now.tzinfo) if moment.tzinfo else moment).date()
    if not day or day < _EARLIEST:
        raise InputError(f"I can't tell which day “{shorten(typed, 40)}” is. Give one like {today}, or “yesterday”.")
    if day > today:
        raise InputError(f"{day} has not come yet. Today is {today}.")
    return day


def days_of(rows: Iterable[JournalRow]) -> list[Day]:
    """`rows` are in the order of their days."""
    return [_merged(day, list(additions)) for day, additions in groupby(rows, lambda row: row.day)]


def _merged(day: date, rows: Sequence[JournalRow]) -> Day:
    moods = [row.mood_score for row in rows if row.mood_score]
    energies = [row.energy_score for row in rows if row.energy_score]

    def joined(name: str, between: str = "; ") -> str:
        return between.join(dict.fromkeys(filter(None, (getattr(row, name) for row in rows))))

    return Day(
        date=day,
        wins=list(dict.fromkeys(win for row in rows for win in row.wins)),
        blockers=list(dict.fromkeys(blocker for row in rows for blocker in row.blockers)),
        mood_score=moods[-1] if moods else None,
        energy_score=energies[-1] if energies else None,
        mood_scores=moods,
        energy_scores=energies,
        mood_text=joined("mood_text"),
        energy_text=joined("energy_text"),
        note=joined("note", "\n\n"),
        remember_tomorrow=joined("remember_tomorrow"),
        project=joined("project"),
        weekly_review_flag=any(row.weekly_review_flag for row in rows),
    )
