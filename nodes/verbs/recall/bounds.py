"""Reads `since` and `until`."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from core.errors import InputError
from memory.recall.periods import Period, periods_in

_SPAN = re.compile(r"(?:(?:the )?(?:last|past) )?(\d{1,3}|an?|(?=hour)) ?(minute|min|hour|h|day|d|week|w)s?(?: ago)?")
_DAYS_AGO = re.compile(r"(?:[0-9]+|a) (?:day|week)s? ago")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_YEARS = range(1900, 2200)


def bounds(since: str, until: str, now: datetime) -> tuple[datetime | None, datetime | None]:
    """From the start of what `since` names to the end of what `until` does, unless they say "after" or "before"."""
    start = end = None
    if since:
        first = _period("since", re.sub(r"^(?:since|after) ", "", since.lower()), now)
        start = first.end if since.lower().startswith("after ") else first.start
    if until:
        last = _period("until", re.sub(r"^(?:until|before) ", "", until.lower()), now)
        end = last.start if until.lower().startswith("before ") else last.end
    if start and end and start >= end:
        raise InputError(f"That leaves no time: it starts on {start:%Y-%m-%d} and ends before then. Swap the dates.")
    return start, end


def period_named(text: str, now: datetime) -> Period | None:
    """If all of `text` names one. A moment is a period that ends as it starts."""
    text = " ".join(text.lower().split())
    if text == "now":
        return Period(now, now + timedelta(microseconds=1))
    if ":" in text:
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            if moment.year in _YEARS:
                moment = moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
                return Period(moment, moment + timedelta(microseconds=1))
    # "3 days ago" is that whole day, and "the last 3 days" or "3d" reach back from this minute.
    if (span := _SPAN.fullmatch(text)) and not _DAYS_AGO.fullmatch(text):
        moment = now - timedelta(**{_UNITS[span[2][0]]: int(span[1]) if span[1].isdecimal() else 1})
        return Period(moment, moment)
    for lead in ("", "in ", "on ", "the past "):
        periods, rest = periods_in(lead + text, now)
        if periods and rest.strip() in ("", "in", "on", "the"):
            return periods[0]
    return None


def _period(name: str, text: str, now: datetime) -> Period:
    if period := period_named(text, now):
        return period
    raise InputError(f"{name}: I can't read “{text}” as a time. Try 2026-03-01, March, last week or 3 days ago.")
