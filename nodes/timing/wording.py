"""Times and rules as the owner reads them. They are worded from what is stored, never from what was typed."""

import calendar
import re
from datetime import date, datetime, tzinfo

from core.recurrence import ELAPSED, NTH, NTH_WEEKDAY, STRIDE, WEEKDAYS, parted, weekdays_in

_SETS = {WEEKDAYS: "day", WEEKDAYS[:5]: "weekday"}


def local(moment: datetime, now: datetime) -> str:
    there = moment.astimezone(now.tzinfo)
    near = {0: "today, ", 1: "tomorrow, ", -1: "yesterday, "}.get((there.date() - now.date()).days, "")
    seconds = f":{there:%S}" if there.second and 0 < moment.timestamp() - now.timestamp() < 600 else ""
    return f"{near}{there:%A} {there.day} {there:%B %Y} at {there:%H:%M}{seconds}"


def short_time(moment: datetime, now: datetime) -> str:
    """In the zone of `now`, with as much of the date as is needed."""
    there = moment.astimezone(now.tzinfo)
    if there.date() == now.date():
        return f"{there:%H:%M}"
    year = "" if there.year == now.year else f" {there.year}"
    return f"{there:%A} {there.day} {there:%B}{year}, {there:%H:%M}"


def short_day(day: date, *, year: bool = True) -> str:
    """As in lists: 5 Aug 2026."""
    return f"{day.day} {day:%b}" + f" {day.year}" * year


def stamp(moment: datetime, zone: tzinfo | None) -> str:
    """As in logs: 5 Aug at 10:30."""
    there = moment.astimezone(zone)
    return f"{short_day(there, year=False)} at {there:%H:%M}"


def described(rule: str) -> str:
    """In words where it has a plain form, and else as cron."""
    rule, last = parted(rule)
    if last:
        return f"{described(rule)}, until {last:%A} {last.day} {last:%B %Y}"
    if elapsed := ELAPSED.fullmatch(rule):
        hours, minutes = divmod(int(elapsed[1]), 60)
        count, unit = (int(elapsed[1]), "minute") if minutes else (hours, "hour")
        return f"every {unit}" if count == 1 else f"every {count} {unit}s"
    if STRIDE.fullmatch(rule):
        return rule
    lines = [line.split() for line in rule.split(";")]
    days = _days(*lines[0][2:])
    if not days or not all(minute.isdecimal() and hour.isdecimal() for minute, hour, *_ in lines):
        return f"cron {rule}"
    times = dict.fromkeys(f"{int(hour):02}:{int(minute):02}" for minute, hour, *_ in lines)
    return f"{days} at {' and '.join(times)}"


def _days(day: str, month: str, weekday: str) -> str | None:
    if day == month == "*":
        if nth := NTH_WEEKDAY.fullmatch(weekday):
            return f"the {NTH[nth[2]]} {calendar.day_name[(int(nth[1]) - 1) % 7]} of each month"
        chosen = tuple(weekdays_in(weekday))
        return f"every {_SETS.get(chosen) or ', '.join(calendar.day_name[WEEKDAYS.index(each)] for each in chosen)}"
    if weekday != "*" or not re.fullmatch(r"\d+|l", day):
        return None
    if month == "*":
        return f"the {'last day' if day == 'l' else _ordinal(int(day))} of each month"
    if month.isdecimal():
        number = calendar.monthrange(2000, int(month))[1] if day == "l" else day
        return f"every year on {number} {calendar.month_name[int(month)]}"
    return None


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 11 <= number <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
