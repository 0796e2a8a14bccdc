"""Times as people and programs write them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cached_property

from dateutil import parser

from memory.transfer.fields import YEARS
from memory.transfer.found import Unusable

_LONGEST = 100
_UNREADABLE = "its time is no date that I can read. Write it like 2024-02-01T13:56:00+01:00"
_NUMBER = re.compile(r"\d{9,19}(\.\d+)?|\d\.\d+[eE]\+?\d\d?")
_COMPACT = re.compile(r"(19|20)\d{12}")
_ORDINAL = re.compile(r"\d{4}-\d{3}(?![\d-])")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?) ?([/. -]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_DOTTED_TIME = re.compile(r"(?<=[ T])\d\d?\.\d\d(\.\d\d)?(?![\d.])")
_ZONE_NAME = re.compile(r"(?<=\d\d:\d\d|.\d{4}|...\dZ) ?(\([^()]*\)|\[[^\[\]]*\]|(?<= )[A-Z]{3,5})$")
# dateutil reads "GMT+2" as POSIX does, two hours west. Everybody else means east.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)", re.IGNORECASE)
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:[APap][Mm] ?)?[+-]\d\d:?\d\d")
_RFC_2822_HOURS = {"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS = _RFC_2822_HOURS | {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


class Times:
    """Reads the times of one file. `everywhere` gives them all, in case 01/02/2024 has to be settled."""

    def __init__(self, everywhere: Callable[[], Iterable[object]] = tuple) -> None:
        self._everywhere = everywhere
        self.notes: list[str] = []

    def read(self, value: object) -> datetime:
        """With no offset if the value has none."""
        if value is None or value == "":
            raise Unusable("it has no time")
        if not isinstance(value, str | int | float) or len(str(value)) > _LONGEST:
            raise Unusable(_UNREADABLE)
        try:
            time = self._parse(" ".join(str(value).split()))
            time.utcoffset()  # An offset of a day or more fails only when it is used.
        except Unusable:
            raise
        except (ValueError, ArithmeticError, OSError):
            raise Unusable(_UNREADABLE) from None
        if time.year not in YEARS:
            raise Unusable(f"its year is not between {YEARS[0]} and {YEARS[-1]}")
        return time

    def _parse(self, text: str) -> datetime:
        if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
            return _since_1970(float(text))
        if (dotted := _DOTTED_TIME.search(text, len("1.2.2024"))) and ":" not in text[: dotted.start()]:
            text = f"{text[: dotted.start()]}{dotted.group().replace('.', ':')}{text[dotted.end() :]}"
        if ordinal := _ORDINAL.match(text):
            text = f"{datetime.strptime(ordinal.group(), '%Y-%j').replace(tzinfo=UTC).date()}{text[ordinal.end() :]}"
        if not _COMPACT.fullmatch(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
            if text[4:5] == "-" and len(text) > 10:
                with suppress(ValueError):
                    return parser.isoparse(text)
        text = _BEFORE_OFFSET.sub("", text.replace("−", "-"))
        if _OFFSET.search(text):
            text = _ZONE_NAME.sub("", text)
        if date := _NUMERIC_DATE.search(text):
            text = f"{self._unambiguous(date)} {text[: date.start()]} {text[date.end() :]}"
        # dateutil fills in what is missing. Two different fillings show whether anything was.
        one, other = (parser.parse(text, default=datetime(n, n, n), tzinfos=_zone) for n in (4, 8))  # noqa: DTZ001
        if one.date() != other.date():
            raise Unusable("its time lacks the day, the month or the year")
        return one

    def _unambiguous(self, date: re.Match[str]) -> str:
        first, second, year = int(date[1]), int(date[3]), date[4]
        if date[2] == "-" and len(year) == 2:
            raise Unusable("its date is ambiguous: the year may come first or last. Write it like 2024-02-01")
        if first > 12 or second > 12 or first == second:
            day_first = first > 12
        elif len(self._orders) == 1 or (not self._orders and date[2] == "."):
            day_first = False not in self._orders
            order = "day, month, year" if day_first else "month, day, year"
            why = "as other dates in the file show" if self._orders else "as is usual with dots"
            if (note := f"Dates were read as {order}, {why}.") not in self.notes:
                self.notes.append(note)
        else:
            raise Unusable(
                "its date is ambiguous, and the rest of the file does not settle whether the day or the month comes "
                "first. Write it like 2024-02-01"
            )
        day, month = (first, second) if day_first else (second, first)
        return f"{year if len(year) == 4 else parser.parserinfo().convertyear(int(year))}-{month:02}-{day:02}"

    @cached_property
    def _orders(self) -> set[bool]:
        """For each date that can be read in only one way, whether the day comes first."""
        dates = (_NUMERIC_DATE.search(value[:_LONGEST]) for value in self._everywhere() if isinstance(value, str))
        return {int(date[1]) > 12 for date in dates if date and (int(date[1]) > 12) != (int(date[3]) > 12)}


def _since_1970(number: float) -> datetime:
    """Seconds, or thousandths of them down to nanoseconds: only one reading falls in our lifetime."""
    if number < 1e8:
        raise ValueError
    while number >= 1e11:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _HOURS:
        raise Unusable("its time zone is an abbreviation that I cannot be sure of. Write an offset like +01:00")
    return timezone(timedelta(hours=_HOURS[name])) if name else None
