"""Questions about the calendar, answered by code. A model gets weekdays wrong, and no page has to be read for them."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from nodes.planning.intent import own_words
from nodes.timing.request import read_timing
from nodes.timing.vocabulary import NUMBER, number, plain, tidy

_LONGEST = 120
_IS = r"(?:'s| is| was| will be| will| does| did| would)(?: it)?(?: be)?"
_WHICH = re.compile(
    rf"(?:(?:on )?(?:what|which) (?:day of (?:the )?week|weekday|day|date){_IS}"
    rf"|what{_IS} the (?:date|day(?: of the week)?)"
    rf"(?: for| of)?|wh(?:en|at){_IS}(?= {NUMBER} \w+ (?:from|after|before)))"
    r" (.+?)(?: (?:fall|land|be))?(?: on)?"
)
_IS_IT = re.compile(r"(?:is|was|will) (.+?)(?: be| fall)?(?: on)? a \w{3,6}day")
_HOW_MANY = re.compile(
    r"how (?:many (days|weeks)|long)(?: (?:are|is|were) (?:there|it)| (?:are )?left| ha(?:ve|s) (?:passed|it been))?"
    r" (?:(until|till|to|before|since) (.+)|(?:between|from) (.+?) (?:and|to|until) (.+))"
)
_SHIFT = re.compile(rf"(?:in )?({NUMBER}|an?) (day|week|month|year)s?(?: (ago)| (from|after|before) (.+))?")
_FEASTS = {
    **dict.fromkeys(("christmas", "christmas day"), "25 december"),
    "christmas eve": "24 december",
    "new year's eve": "31 december",
    **dict.fromkeys(("new year", "new year's day"), "1 january"),
    "now": "today",
}


def reckoned(text: str, today: date) -> str | None:
    """The answer, if all of `text` is such a question."""
    if len(text) > _LONGEST:
        return None
    asked = plain(tidy(own_words(text))).rstrip("?!. ")
    try:
        if found := _HOW_MANY.fullmatch(asked):
            return _span(found, today)
        found = _WHICH.fullmatch(asked) or _IS_IT.fullmatch(asked)
        day = found and _day(found[1], today, back=bool(re.search(r"\b(?:was|did)\b", asked)))
    except (ValueError, OverflowError):
        return "There is no such date in the calendar."
    if not day:
        return None
    return f"{_spelled(day)} {'was' if day < today else 'is'} a {day:%A}."


def _span(found: re.Match[str], today: date) -> str | None:
    if found[2]:
        other = _day(found[3], today, back=found[2] == "since")
        ends = [today, other]
    else:
        first = _day(found[4], today, back=False)
        ends = [first, first and _day(found[5], today if found[5] in ("today", "now") else first, back=False)]
    if not ends[0] or not ends[1]:
        return None
    start, end = sorted((ends[0], ends[1]))
    days = (end - start).days
    weeks = f", which is {_counted(days // 7, 'week')} and {_counted(days % 7, 'day')}" * (found[1] == "weeks")
    return f"From {start:%A} {_spelled(start)} to {end:%A} {_spelled(end)} is {_counted(days, 'day')}{weeks}."


def _day(text: str, today: date, *, back: bool) -> date | None:
    """A date with no year is the next such one, or the last if the question looks back."""
    if shift := _SHIFT.fullmatch(text):
        start = _day(shift[5], today, back=back) if shift[5] else today
        count = number(shift[1]) * (-1 if shift[3] or shift[4] == "before" else 1)
        if not start or count % 1:
            return None
        unit, steps = shift[2], int(count)
        if unit in ("day", "week"):
            return start + timedelta(days=steps * (7 if unit == "week" else 1))
        return start + relativedelta(months=steps * (12 if unit == "year" else 1))
    feast = re.fullmatch(r"(.+?)( \d{4})?", text)
    said = read_timing(f"{_FEASTS.get(feast[1], feast[1])}{feast[2] or ''}") if feast else None
    if not said or said.given.keys() - {"day", "month", "year", "ahead"}:
        return None
    if said.ahead is not None:
        return today + timedelta(days=said.ahead)
    if not said.day or not said.month:
        return None
    if said.year:
        return date(said.year, said.month, said.day)
    this_year = date(today.year, said.month, said.day)
    is_wrong_side = this_year > today if back else this_year < today
    return this_year.replace(year=today.year + (-1 if back else 1)) if is_wrong_side else this_year


def _spelled(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"
