"""Dates and weekdays in their usual spellings. All text here is already folded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date


def _numbered(table: str, first: int) -> dict[str, int]:
    return {name: number for number, names in enumerate(table.split("|"), first) for name in names.split()}


MONTHS = _numbered(
    """january jan januar janvier enero gennaio janeiro januari|february feb februar fevrier febrero febbraio fevereiro
    februari|march mar marz mars marzo marco maart|april apr avril abril aprile|may mai mayo maggio maio mei|june jun
    juni juin junio giugno junho|july jul juli juillet julio luglio julho|august aug aout agosto augustus|september sep
    sept septembre septiembre settembre setembro|october oct oktober octobre octubre ottobre outubro|november nov
    novembre noviembre novembro|december dec dezember decembre diciembre dicembre dezembro""",
    1,
)
_WEEKDAYS = _numbered(
    """monday montag lundi lunes lunedi maandag|tuesday dienstag mardi martes martedi dinsdag|wednesday mittwoch
    mercredi miercoles mercoledi woensdag|thursday donnerstag jeudi jueves giovedi donderdag|friday freitag vendredi
    viernes venerdi vrijdag|saturday samstag samedi sabado sabato zaterdag|sunday sonntag dimanche domingo domenica
    zondag""",
    0,
)
WEEKDAYS = _WEEKDAYS | {f"{name}s": number for name, number in _WEEKDAYS.items()}
_ANY_WEEKDAY = WEEKDAYS | _numbered("mon|tue tues|wed|thu thur thurs|fri|sat|sun", 0)
_SEVERAL_DAYS = {"daily": range(7), "weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
_CALENDAR_WORDS = frozenset({"every", *MONTHS, *_ANY_WEEKDAY, *_SEVERAL_DAYS})
_WEEKDAY_RANGE = re.compile(r"\b([a-z]{3,10})\.? ?(?:[-–—]|to|through|bis|au|a) ?(?=([a-z]{3,10})\b)")
_WEEKDAY_LABEL = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)\b[ .,:|]{1,4}(?:\d|closed)")
DAYS_FROM_TODAY = _numbered("yesterday gestern ayer|today tonight heute aujourd hoy|tomorrow demain manana", -1)

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th|er)?"
_YEAR = r"[12]\d{3}(?!\d)"
_UNTIL = r" ?(?:[-–—]|to|and|&) ?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?<!\d)(?P<y>{_YEAR})[-/.](?P<m>[01]?\d)[-/.](?P<d>{_DAY})(?!\d)",
        rf"(?<![\d.])(?P<d>{_DAY})[-/.](?P<either>{_DAY})[-/.](?P<y>{_YEAR})",
        rf"(?<!\d)(?:(?P<y>{_YEAR}) ?[年년] ?)?(?P<m>[01]?\d) ?[月월](?: ?(?P<d>{_DAY}) ?[日号일])?",
        rf"(?<![\w:.])(?:(?P<d2>{_DAY}){_TH}\.?{_UNTIL})?(?P<d>{_DAY}){_TH}\.?(?: of | de |[ -])?(?P<name>{_MONTH})\b"
        rf"(?! \d\d?(?:, \d{{4}}|[snrt][tdh]))(?:\.?,?(?: de |[ -])(?P<y>{_YEAR}))?",
        rf"\b(?P<name>{_MONTH})\.? (?:the )?(?P<d>{_DAY}){_TH}(?:{_UNTIL}(?P<d2>{_DAY}){_TH})?(?!\w|[:.,]\d\d\b)"
        rf"(?: ?,? ?(?P<y>{_YEAR}))?",
        rf"\b(?P<name>{_MONTH})\.?,? (?:of |de )?(?P<y>{_YEAR})",
    )
]
_MAY_HOLD_A_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|[月월]")
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile("[a-z]{3,}")


@dataclass(frozen=True)
class When:
    """A date, of which any part may be unsaid."""

    year: int | None = None
    month: int | None = None
    day: int | None = None

    def on(self, today: date | None) -> date | None:
        """The day meant; without a year, the nearest such day."""
        years = [self.year] if self.year else [today.year + step for step in (-1, 0, 1)] if today else []
        try:
            days = [date(year, self.month or 0, self.day or 0) for year in years]
        except ValueError:
            return None
        return min(days, key=lambda day: abs(day - (today or day)), default=None)


def dates(text: str) -> Iterator[tuple[int, int, tuple[When, ...]]]:
    """Where each date stands, with its readings: 03/04/2026 has two."""
    if not _DIGIT.search(text):
        return
    named = not MONTHS.keys().isdisjoint(_LETTERS.findall(text))
    if not named and not _MAY_HOLD_A_DATE.search(text):
        return
    for form in _FORMS if named else _FORMS[:3]:
        for match in form.finditer(text):
            parts = {name: int(value) for name, value in match.groupdict().items() if value and value.isdecimal()}
            month = parts.get("m") or parts.get("either") or MONTHS.get(match.groupdict().get("name", ""), 0)
            readings = [When(parts.get("y"), month, parts.get("d"))]
            if "either" in parts:
                readings.append(When(parts["y"], parts["d"], month))
            yield *match.span(), tuple(readings)
            if "d2" in parts:
                yield *match.span(), (When(parts.get("y"), month, parts["d2"]),)
        text = form.sub(lambda match: " " * len(match[0]), text)


def day_key(day: date | When) -> str:
    return f"@{day.month}-{day.day}"


def weekday_key(number: int) -> str:
    return f"@{number}"


def calendar_keys(text: str, found: set[str]) -> set[str]:
    """Index terms for the days that a text speaks of, given its words, so that "Mon-Fri" meets "Tuesdays"."""
    if found.isdisjoint(_CALENDAR_WORDS) and not _MAY_HOLD_A_DATE.search(text):
        return set()
    weekdays = {WEEKDAYS[word] for word in found & WEEKDAYS.keys()}
    weekdays.update(day for word in found & _SEVERAL_DAYS.keys() for day in _SEVERAL_DAYS[word])
    if "every day" in text:
        weekdays.update(range(7))
    if not found.isdisjoint(_ANY_WEEKDAY):
        weekdays.update(_ANY_WEEKDAY[name] for name in _WEEKDAY_LABEL.findall(text))
        for first, last in _WEEKDAY_RANGE.findall(text):
            if first in _ANY_WEEKDAY and last in _ANY_WEEKDAY:
                start = _ANY_WEEKDAY[first]
                weekdays.update((start + step) % 7 for step in range((_ANY_WEEKDAY[last] - start) % 7 + 1))
    keys = set()
    if not found.isdisjoint(MONTHS) or _MAY_HOLD_A_DATE.search(text):
        for when in (when for _, _, readings in dates(text) for when in readings if when.day):
            keys.add(day_key(when))
            if day := when.on(None):
                weekdays.add(day.weekday())
    return keys | set(map(weekday_key, weekdays))
