"""When something that repeats is next due.

A rule is a short text: `every 90 minutes`, `every 14 days at 09:00`, or five-field cron lines with `;` between them.
Any of these may close with its last day: `until 2026-08-09`.
"""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from apscheduler.triggers.cron import CronTrigger

from core.errors import InputError

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
ELAPSED = re.compile(r"every ([1-9]\d{0,5}) minutes")
STRIDE = re.compile(r"every ([1-9]\d{0,3}) days at ([01]\d|2[0-3]):([0-5]\d)")
NTH_WEEKDAY = re.compile(r"([0-7])(?:#([1-4])|l)")
NTH = {"1": "1st", "2": "2nd", "3": "3rd", "4": "4th", None: "last"}

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CRON_DAYS = ("sun", *WEEKDAYS[:6])
_RANGE = re.compile(r"(?:\*|(\d{1,2})(?:-(\d{1,2}))?)(?:/([1-9]\d?))?")
_LEAP_CYCLE = timedelta(days=8 * 366)
_SECOND = timedelta(seconds=1)


def moment(wall: datetime, zone: tzinfo | None) -> datetime:
    """When the clocks there show `wall`: the first time if they do so twice, and an hour on if they skip it."""
    return wall.replace(tzinfo=zone, fold=0).astimezone(UTC)


def parted(rule: str) -> tuple[str, date | None]:
    """How it repeats, and its last day."""
    repeat, _, last_day = rule.partition(" until ")
    try:
        return repeat, date.fromisoformat(last_day) if last_day else None
    except ValueError:
        raise InputError("That is no valid last day. Write it like 2026-08-09.") from None


def is_over(rule: str, run: datetime, zone: tzinfo | None) -> bool:
    """Whether `run` would come after the last day."""
    last_day = parted(rule)[1]
    return last_day is not None and run.astimezone(zone).date() > last_day


def follows_the_wall(rule: str | None) -> bool:
    return rule is not None and not ELAPSED.fullmatch(parted(rule)[0])


def next_after(rule: str, now: datetime, last: datetime | None = None) -> datetime:
    """The first run after `now`, in whose zone the rule is read. Intervals count from `last`, so they never drift."""
    rule = parted(rule)[0]
    zone, instant, last = now.tzinfo, now.astimezone(UTC), (last or now).astimezone(UTC)
    if elapsed := ELAPSED.fullmatch(rule):
        step = timedelta(minutes=int(elapsed[1]))
        return last + step * ((instant - last) // step + 1)
    if stride := STRIDE.fullmatch(rule):
        wall = datetime.combine(last.astimezone(zone).date(), time(int(stride[2]), int(stride[3])))
        while moment(wall, zone) <= instant:
            wall += timedelta(days=int(stride[1]))
        return moment(wall, zone)
    # APScheduler fires twice in a repeated hour. So it sees only wall times, as UTC, which has no such hour.
    wall = now.replace(tzinfo=UTC)
    while moment(wall := _next_wall(rule, wall), zone) <= instant:
        pass
    return moment(wall, zone)


def weekdays_in(field: str) -> list[str]:
    """Cron counts from Sunday, as 0 or 7, and APScheduler from Monday. Names mean the same to both."""
    days = {_CRON_DAYS[number % 7] for number in _numbers(re.sub(r"(?<=[^0n]-)sun", "7", field), 0, 7, _CRON_DAYS)}
    return [day for day in WEEKDAYS if day in days]


def _next_wall(rule: str, after: datetime) -> datetime:
    found = (trigger.get_next_fire_time(None, after + _SECOND) for trigger in _triggers(rule))
    if (first := min(filter(None, found), default=None)) is None or first > after + _LEAP_CYCLE:
        raise InputError("That day never comes. Check the day and the month.")
    return first.replace(tzinfo=UTC)  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _triggers(rule: str) -> list[CronTrigger]:
    try:
        return [trigger for line in rule.lower().split(";") for trigger in _line(*line.split())]
    except (ValueError, TypeError):
        raise InputError(
            "That is no valid cron line. Its fields are minute (0-59), hour (0-23), day (1-31), month (1-12) and "
            "weekday (0-7, from Sunday)."
        ) from None


def _line(minute: str, hour: str, day: str, month: str, weekday: str) -> list[CronTrigger]:
    def listed(numbers: list[int]) -> str:
        return ",".join(map(str, numbers))

    months = _numbers(month, 1, 12, MONTHS)
    common = {"minute": listed(_numbers(minute, 0, 59)), "hour": listed(_numbers(hour, 0, 23)), "month": listed(months)}
    if nth := NTH_WEEKDAY.fullmatch(weekday):
        if day != "*":
            raise ValueError
        return [CronTrigger(day=f"{NTH[nth[2]]} {_CRON_DAYS[int(nth[1]) % 7]}", timezone=UTC, **common)]
    by_week = {"day_of_week": ",".join(weekdays_in(weekday))}
    longest = max(29 if number == 2 else 30 if number in (4, 6, 9, 11) else 31 for number in months)
    by_date = {"day": "last" if day == "l" else listed([n for n in _numbers(day, 1, 31) if n <= longest])}
    # Where both kinds of day are given, cron takes either, and APScheduler would want both.
    choices = [by_date | by_week] if "*" in (day[0], weekday[0]) else [by_date, by_week]
    return [CronTrigger(timezone=UTC, **common, **days) for days in choices if all(days.values())]


def _numbers(field: str, low: int, high: int, names: tuple[str, ...] = ()) -> list[int]:
    for number, name in enumerate(names, low):
        field = field.replace(name, str(number))
    numbers: set[int] = set()
    for part in field.split(","):
        if not (found := _RANGE.fullmatch(part)):
            raise ValueError
        first = int(found[1] or low)
        last = int(found[2] or (found[1] if found[1] and not found[3] else high))
        if not low <= first <= last <= high:
            raise ValueError
        numbers.update(range(first, last + 1, int(found[3] or 1)))
    return sorted(numbers)
