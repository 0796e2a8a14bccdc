"""The phrases that a timing is made of. Each fills in a part of `Said`, and none looks at the clock."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from nodes.timing.vocabulary import DAY, HOUR, MONTH, NUMBER, WEEKDAY, month, number, weekday

DAY_SECONDS = 86400


@dataclass(frozen=True)
class Hour:
    hour: int
    minute: int = 0
    half: str | None = None
    """`am`, `pm`, `24` where the way it is written shows that, or `midnight`."""
    bare: bool = False
    """Without minutes, as in "at 8"."""


@dataclass(frozen=True)
class Said:
    hours: tuple[Hour, ...] | None = None
    part: str | None = None
    """Of the day: `am`, `pm` or `night`."""
    delay: float | None = None
    """Seconds from now."""
    ahead: int | None = None
    """Days from today."""
    months_ahead: int | None = None
    weekdays: tuple[int, ...] | None = None
    which: str | None = None
    """`next` or `next week`."""
    day: int | None = None
    """Of the month. -1 is the last."""
    month: int | None = None
    year: int | None = None
    either_way: tuple[int, int] | None = None
    """A date such as 3/4."""
    nth: int | None = None
    """Which such weekday of the month. -1 is the last."""
    every: str | None = None
    """`day`, `week`, `month`, `year` or `second`."""
    count: float | None = None
    """How many of `every` lie between two runs."""
    cron: str | None = None
    until: "Said | None" = None
    """The last day of a repeat, or how long it lasts, as in "for ten days"."""

    @property
    def given(self) -> dict[str, Any]:
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.cron)

    @property
    def has_time(self) -> bool:
        return bool(self.hours or self.cron or self.every == "second") or self.delay is not None

    def joined(self, other: "Said") -> "Said | None":
        """Both together, unless they contradict each other."""
        ours, theirs = self.given, other.given
        if {self.every, other.every} == {"day", "week"}:  # As in "every morning on weekdays".
            ours["every"] = theirs["every"] = "week"
        both = theirs | ours
        if any(both[name] != value for name, value in theirs.items()) or (
            len(both.keys() - {"until"}) > 1 and {"delay", "cron"} & {*both}
        ):
            return None
        return Said(**both)

    def answered(self, reply: "Said") -> "Said":
        """What the owner said to a question takes the place of what was unclear."""
        if any(said.delay is not None or said.cron or said.every == "second" for said in (self, reply)):
            return reply
        names_days = reply.given.keys() - {"hours", "part", "until"}
        lacked_a_day = self.every in ("week", "month", "year") or (self.which == "next week" and reply.weekdays)
        adds_a_day = lacked_a_day and not reply.every
        kept = Said(hours=self.hours, part=self.part) if names_days and not adds_a_day else self
        if reply.part and not reply.hours and kept.hours:
            kept = replace(kept, hours=tuple(replace(hour, half=None) for hour in kept.hours))
        return replace(kept, **reply.given)


_UNIT = r"(?:seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|wks?|w|fortnights?)"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY_SECONDS, "w": 7 * DAY_SECONDS, "f": 14 * DAY_SECONDS}
_AMOUNT = rf"({NUMBER} ?|an? )(and a half )?({_UNIT})(?![a-z])( and a half)?"
_SPAN = rf"(?:half an hour|(?:a )?quarter of an hour|{_AMOUNT}(?:(?:,? and |,? )?(?!an? ){_AMOUNT}){{0,3}})"
_HALF = r"(?:[ap]\.m\b\.?|[ap]m)"
_MARKED = (
    rf"(?:(?:12 )?(?:noon|midday|midnight)|{HOUR}(?:[:. ]?\d\d)? ?{_HALF}|\d\d?:\d\d(?::00)?(?: ?h)?|{HOUR} o'?clock)"
)
_LOOSE = rf"(?:{_MARKED}|\d\d?[.h]\d\d|[01]\d[0-5]\d|2[0-3][0-5]\d|{HOUR}(?! (?:{MONTH}|{_UNIT})\b))"
_AND = r"(?:,? and |, ?| ?[&/] ?)"
_DAYS = rf"{WEEKDAY}s?(?:(?:{_AND}| to | through | ?- ?| ){WEEKDAY}s?){{0,6}}"
_PARTS = {"morning": "am", "afternoon": "pm", "evening": "pm", "night": "night"}
_PART = "(morning|afternoon|evening|night)"
_EVERY = "(?:every|each)"
_ADVERBS = {"hourly": "hour", "daily": "day", "everyday": "day", "weekly": "week", "fortnightly": "fortnight"}
_FIELD = r"(?:[\d*][\d*,/#l-]*|l)"
_NAMED = rf"(?:{_FIELD}|(?:{MONTH}|{WEEKDAY})(?:[,-](?:{MONTH}|{WEEKDAY}))*)"


def _hour(text: str) -> Hour:
    if named := re.search("noon|midday|midnight", text):
        return Hour(0, 0, "midnight") if named[0] == "midnight" else Hour(12, 0, "24")
    found = re.match(rf"(\d\d??(?=\d\d(?!\d))|{HOUR})[:. h]?(\d\d)?", text)
    assert found
    hour, half = int(number(found[1])), re.search(r"([ap])\.?m", text)
    full = hour > 12 or found[1].startswith("0") or text.endswith("h") or (len(text) == 4 and text.isdecimal())
    return Hour(hour, int(found[2] or 0), f"{half[1]}m" if half else "24" if full else None, not found[2])


def _hours(text: str) -> Said:
    return Said(hours=tuple(_hour(each.removeprefix("at ")) for each in re.split(_AND, text)))


def _past(found: re.Match[str]) -> Said:
    hour, minutes = _hour(found[3]), {"half": 30, "quarter": 15}.get(found[1]) or int(number(found[1]))
    if found[2] == "past":
        return Said(hours=(replace(hour, minute=minutes),))
    if hour.half in (None, "24"):
        return Said(hours=(replace(hour, hour=(hour.hour - 1) % 24 or (0 if hour.half else 12), minute=60 - minutes),))
    return Said(hours=(Hour((hour.hour % 12 + 12 * (hour.half == "pm") - 1) % 24, 60 - minutes, "24"),))


def _seconds(span: str) -> float:
    if not span.endswith("a half") and span.endswith(("half an hour", "of an hour")):
        return 1800 if span.startswith("half") else 900
    return sum(
        (number(count.strip()) + 0.5 * bool(before or after)) * _SECONDS[unit[0]]
        for count, before, unit, after in re.findall(_AMOUNT, span)
    )


def _delay(span: str) -> Said:
    """Days are counted on the calendar, and hours on a stopwatch: a day may have 23 or 25 of them."""
    days, rest = divmod(seconds := _seconds(span), DAY_SECONDS)
    by_calendar = days and not rest and re.search(r"(?:day|week|wk|fortnight|\d ?[dw])s?$", span)
    return Said(ahead=int(days), which="in") if by_calendar else Said(delay=seconds)


def _every(count: float, unit: str) -> Said:
    if unit.startswith(("mo", "y")):
        return Said(every="month" if unit[0] == "m" else "year", count=count if count != 1 else None)
    if unit[0] in "smh" or count % 1:
        return Said(every="second", count=count * _SECONDS[unit[0]])
    count *= 2 if unit[0] == "f" else 1
    return Said(every="day" if unit[0] == "d" else "week", count=count if count != 1 else None)


def _weekdays(text: str) -> tuple[int, ...]:
    if "week" in text or "work" in text:
        return (5, 6) if "end" in text else (0, 1, 2, 3, 4)
    days = {weekday(name) for name in re.findall(WEEKDAY, text)}
    for first, last in re.findall(rf"({WEEKDAY})s?(?: to | through | ?- ?)({WEEKDAY})", text):
        days.update((weekday(first) + step) % 7 for step in range((weekday(last) - weekday(first)) % 7))
    return tuple(sorted(days))


def _on_weekdays(found: re.Match[str]) -> Said:
    days = _weekdays(found[2])
    if "days" in found[2] or len(days) > 2:
        return Said(weekdays=days, every="week")
    return Said(weekdays=days, which="next" if found[1] == "next" else None)


def _place(text: str) -> int:
    return -1 if text == "last" else int(number(text))


def _date(day: str, name: str, year: str | None) -> Said:
    return Said(day=_place(day), month=month(name), year=int(year) if year else None)


def _in_figures(found: re.Match[str]) -> Said:
    first, second, year = int(found[1]), int(found[2]), int(found[3]) % 2000 + 2000 if found[3] else None
    if first != second and 0 < min(first, second) <= max(first, second) <= 12:
        return Said(either_way=(first, second), year=year)
    return Said(day=max(first, second), month=min(first, second), year=year)


_YEAR = r"(?:,? (\d{4})(?![:.]\d))?"
_NTH = "[1-4](?:st|nd|rd|th)|first|second|third|fourth|last"
_MONTHLY = r"of (?:each|every|the) month"
_PHRASES: dict[str, Callable[[re.Match[str]], Said]] = {
    rf"(?:cron:? )?[\"'`]?({_FIELD} {_FIELD} {_FIELD} {_NAMED} {_NAMED})[\"'`]?": lambda m: Said(cron=m[1]),
    rf"(?:in|after) (?:about )?({_SPAN})(?:' time| time(?![^,.!?])| from now)?": lambda m: _delay(m[1]),
    rf"({_SPAN}) from now": lambda m: _delay(m[1]),
    rf"in ({NUMBER}|an?) (month|year)s?(?:'? time)?": lambda m: Said(
        months_ahead=round(number(m[1]) * (12 if m[2] == "year" else 1)), which="in"
    ),
    rf"(?:at |@ ?|around |by )?({_MARKED}(?:{_AND}(?:at )?{_MARKED}){{0,5}})(?: sharp)?": lambda m: _hours(m[1]),
    rf"(?:at |@ ?)({_LOOSE}(?:{_AND}(?:at )?{_MARKED}){{0,5}})": lambda m: _hours(m[1]),
    rf"(?:at )?(?:a )?(half|quarter|five|ten|twenty) (past|to) ({_LOOSE})": _past,
    rf"(?:in the |at |on the )?{_PART}": lambda m: Said(part=_PARTS[m[1]]),
    rf"this {_PART}|to(night)": lambda m: Said(ahead=0, part=_PARTS[m[1] or m[2]]),
    r"(?:later )?today": lambda m: Said(ahead=0),
    r"tomm?orr?ow|tmrw?": lambda m: Said(ahead=1),
    r"(?:the )?day after tomorrow": lambda m: Said(ahead=2),
    r"yesterday|last (?:night|week)": lambda m: Said(ahead=-1),
    rf"({_SPAN}) ago": lambda m: Said(delay=-_seconds(m[1])),
    r"next week": lambda m: Said(which="next week"),
    rf"(?:on )?(?:(this|next|this coming) )?({_DAYS}|weekdays|weekends|workdays)": _on_weekdays,
    rf"(?:on )?(?:the )?({DAY})(?: of)? ({MONTH}){_YEAR}": lambda m: _date(m[1], m[2], m[3]),
    rf"(?:on )?({MONTH})\.? (?:the )?({DAY})(?! ?{_HALF}){_YEAR}": lambda m: _date(m[2], m[1], m[3]),
    r"(?:on )?(\d{4})[-/](\d\d?)[-/](\d\d?)": lambda m: Said(year=int(m[1]), month=int(m[2]), day=int(m[3])),
    r"(?:on )?(\d\d?)(?:/|\.(?=\d\d?\.\d))(\d\d?)(?:[/.](\d{4}|\d\d))?": _in_figures,
    r"(?:on )?the (\d\d?)(?:st|nd|rd|th)|on the (last) day": lambda m: Said(day=_place(m[1] or m[2])),
    rf"(?:on |every )?(?:the )?({DAY}|last)(?: day)? {_MONTHLY}": lambda m: Said(day=_place(m[1]), every="month"),
    rf"(?:on |every )?(?:the )?({_NTH}) ({WEEKDAY}) {_MONTHLY}": lambda m: Said(
        nth=_place(m[1]), weekdays=_weekdays(m[2]), every="month"
    ),
    rf"{_EVERY} (?:({NUMBER}|other) ?)?({_UNIT}|months?|years?)": lambda m: _every(number(m[1] or "1"), m[2]),
    rf"every ({_SPAN})": lambda m: Said(every="second", count=_seconds(m[1])),
    r"every half[ -]hour": lambda m: Said(every="second", count=1800),
    r"every hour on the hour": lambda m: Said(cron="0 * * * *"),
    r"once (?:a|an|per|every) (hour|day|week|month|year)": lambda m: _every(1, m[1]),
    r"hourly|daily|everyday|weekly|fortnightly|monthly|yearly": lambda m: _every(1, _ADVERBS.get(m[0], m[0])),
    rf"{_EVERY} {_PART}|(night)ly|(morning|evening)s": lambda m: Said(every="day", part=_PARTS[m[1] or m[2] or m[3]]),
    rf"{_EVERY} (other |second )?({_DAYS}|week ?day|weekend|work(?:ing )?day)": lambda m: Said(
        every="week", weekdays=_weekdays(m[2]), count=2 if m[1] else None
    ),
}
_COMPILED = [(re.compile(rf"(?:{pattern})(?![\w'%]|[:./-]\w)"), read) for pattern, read in _PHRASES.items()]
_UNTIL = re.compile(r"(?:until|till|up to and including) ")
_LASTING = re.compile(rf"for (?:the next )?({NUMBER}|an?) (day|week|fortnight|month|year)s?\b(?!')")
_START = re.compile(r"(?<![^ (\"])\S")


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    said: Said


def phrases_in(plain: str) -> Iterator[Phrase]:
    """From left to right, the longest at each place."""
    end, repeats = 0, False
    for word in _START.finditer(plain):
        if (start := word.start()) >= end:
            ending = _ending_at(plain, start, follows_a_phrase=start - end <= len(", ")) if repeats else None
            if phrase := ending or _phrase_at(plain, start):
                end, repeats = phrase.end, repeats or phrase.said.repeats
                yield phrase


def _phrase_at(plain: str, start: int) -> Phrase | None:
    if not (matches := [(found, read) for pattern, read in _COMPILED if (found := pattern.match(plain, start))]):
        return None
    found, read = max(matches, key=lambda match: match[0].end())
    return Phrase(start, found.end(), read(found))


def _ending_at(plain: str, start: int, *, follows_a_phrase: bool) -> Phrase | None:
    """Away from the timing, a length belongs to the task: "the weather for the next 3 days"."""
    if follows_a_phrase and (lasting := _LASTING.match(plain, start)):
        count, unit = number(lasting[1]), lasting[2]
        if months := {"month": 1, "year": 12}.get(unit):
            return Phrase(start, lasting.end(), Said(until=Said(months_ahead=round(count * months), which="in")))
        return Phrase(start, lasting.end(), Said(until=_delay(f"{lasting[1]} {unit}")))
    if not (until := _UNTIL.match(plain, start)) or not (last := _phrase_at(plain, until.end())):
        return None
    if last.said.weekdays and (dated := _phrase_at(plain, last.end + 1)) and dated.said.day:  # "Sunday 9 August".
        last = replace(dated, said=replace(dated.said, weekdays=last.said.weekdays))
    names_a_day = not (last.said.has_time or last.said.repeats or last.said.part)
    return Phrase(start, last.end, Said(until=last.said)) if names_a_day else None
