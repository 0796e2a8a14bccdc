"""The stretch of the past that a query names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

Days = tuple[date, date]
"""The first day, and the day after the last."""

_YEARS_BACK = 12
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {"a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "a": 1} | {w: n for n, w in enumerate(_NUMBERS, 1)}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_DAYS_AGO = {"day before yesterday": 2, "yesterday": 1, "last night": 1} | dict.fromkeys(
    ("today", "tonight", "this morning", "this afternoon", "this evening"), 0
)

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:{'|'.join(name[:3] for name in _MONTHS)}|sept)\.?)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end


def periods_in(text: str, now: datetime) -> tuple[list[Period], str]:
    """What the text may mean, latest first ("in March" fits every year), and the text without those words."""
    for pattern, read in _FORMS:
        if (found := pattern.search(text)) and (spans := read(found.groupdict(), now.date())):
            periods = [Period(*(datetime.combine(day, time(), now.tzinfo) for day in days)) for days in spans]
            before = text[: found.start()]
            if re.search(r"\bsince (?:the )?$", before[-12:], re.IGNORECASE) or found[0].lower().startswith("since"):
                periods = [Period(periods[0].start, now + timedelta(days=1))]
            return periods, f"{before} {text[found.end() :]}"
    return [], text


def _span(unit: str, count: int = 1) -> relativedelta:
    if unit in ("day", "week"):
        return relativedelta(days=count * (7 if unit == "week" else 1))
    return relativedelta(months=count * (12 if unit == "year" else 1))


def _whole(unit: str, day: date) -> Days:
    """The calendar day, week, month or year around a day."""
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1), "year": date(day.year, 1, 1)}
    start = starts.get(unit, day)
    return start, start + _span(unit)


def _years(found: dict[str, str], today: date) -> range:
    if year := found.get("year"):
        return range(int(year), int(year) + 1)
    if which := found.get("which_year"):
        latest = today.year - (which.casefold() == "last")
        return range(latest, latest + 1)
    return range(today.year, today.year - _YEARS_BACK, -1)


def _dated(found: dict[str, str], today: date) -> list[Days]:
    name, day = (found.get("month") or "1").casefold(), found.get("day")
    month = int(name) if name.isdecimal() else [known[:3] for known in _MONTHS].index(name[:3]) + 1
    unit: Literal["day", "month", "year"] = "day" if day else "month" if found.get("month") else "year"
    spans = []
    for year in _years(found, today):
        try:
            spans.append(_whole(unit, date(year, month, int(day or 1))))
        except ValueError:
            continue
    return _past(spans, found, today)


def _season(found: dict[str, str], today: date) -> list[Days]:
    """Of the northern hemisphere."""
    starts = [date(year, _SEASONS[found["season"].casefold()], 1) for year in _years(found, today)]
    return _past([(start, start + _span("month", 3)) for start in starts], found, today)


def _past(spans: list[Days], found: dict[str, str], today: date) -> list[Days]:
    if (found.get("lead") or "").casefold() == "last":
        return [span for span in spans if span[1] <= today][:1]
    return [span for span in spans if span[0] <= today or found.get("year")]


def _count(found: dict[str, str]) -> int:
    count = (found["count"] or "a").casefold()
    return int(count) if count.isdecimal() else _COUNTS[count]


def _ago(found: dict[str, str], today: date) -> list[Days]:
    unit, count = found["unit"].casefold(), _count(found)
    slack = 1 if re.search("few|couple", found["count"], re.IGNORECASE) else 0
    return [
        (_whole(unit, today - _span(unit, count + 2 * slack))[0], _whole(unit, today - _span(unit, count - slack))[1])
    ]


def _lately(found: dict[str, str], today: date) -> list[Days]:
    return [(today - _span(found["unit"].casefold(), _count(found)), today + timedelta(1))]


def _this_or_last(found: dict[str, str], today: date) -> list[Days]:
    unit = found["unit"].casefold()
    return [_whole(unit, today - _span(unit, int(found["lead"].casefold() == "last")))]


def _weekday(found: dict[str, str], today: date) -> list[Days]:
    name = found["name"].casefold()
    weekday, length = (5, 2) if name == "weekend" else (_WEEKDAYS.index(name), 1)
    first = today - timedelta((today.weekday() - weekday) % 7)
    if found["lead"].casefold() == "last" and first + timedelta(length) > today:
        first -= timedelta(7)
    return [(first, first + timedelta(length))]


def _named_day(found: dict[str, str], today: date) -> list[Days]:
    return [_whole("day", today - timedelta(_DAYS_AGO[found["name"].casefold()]))]


_READERS: dict[str, Callable[[dict[str, str], date], list[Days]]] = {
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?": _dated,
    rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?": _dated,
    rf"{_MONTH} (?:the )?{_DAY}(?:(?:, ?| ){_YEAR})?": _dated,
    rf"{_MONTH},? (?:of )?(?:{_YEAR}|(?P<which_year>last|this) year)": _dated,
    rf"(?P<lead>in|during|since|last|this|of|from|early|late|mid)[ -]{_MONTH}": _dated,
    rf"(?P<season>{'|'.join(_SEASONS)}),? (?:of )?{_YEAR}": _season,
    rf"(?P<lead>last|this|in the|during the|over the) (?P<season>{'|'.join(_SEASONS)})": _season,
    rf"{_COUNT} {_UNIT} ago": _ago,
    rf"(?:(?:the|this) past|the last(?! \w+ (?:of|in))|(?:last|past)(?= \d)) (?:{_COUNT} )?{_UNIT}": _lately,
    rf"(?P<lead>last|on|over the|at the|since) (?P<name>weekend|{'|'.join(_WEEKDAYS)})": _weekday,
    r"(?<!the )(?P<lead>this|last) (?P<unit>week|month|year)": _this_or_last,
    rf"(?P<name>{'|'.join(_DAYS_AGO)})": _named_day,
    rf"(?:in|during|since|of|from) {_YEAR}": _dated,
}
_FORMS = [(re.compile(rf"\b(?:{form})(?!\w)", re.IGNORECASE | re.ASCII), read) for form, read in _READERS.items()]
