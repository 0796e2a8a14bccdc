"""A daily span of local time, such as `22:00-08:00`."""

import re
from dataclasses import dataclass
from datetime import time, timedelta

NONE = "none"
DAY = timedelta(days=1)

_NO_HOURS = {NONE, "off", "no", "never", "false"}
_NAMED = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?([0-5]\d)|h)? ?(?:([ap])\.?m\.?)?")
_SPAN = re.compile(r"(?:from |between )?(.{1,12}?) ?(?:[-–—]|\b(?:to|until|till|and)\b) ?(.{1,12})")
_BARE_HOUR = re.compile(r"[1-9]|1[0-2]")


@dataclass(frozen=True)
class Hours:
    """From `start` up to, but not including, `end`, perhaps across midnight."""

    start: time
    end: time

    def __contains__(self, moment: time) -> bool:
        if self.start < self.end:
            return self.start <= moment < self.end
        return moment >= self.start or moment < self.end

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"

    @property
    def length(self) -> timedelta:
        return timedelta(hours=self.end.hour - self.start.hour, minutes=self.end.minute - self.start.minute) % DAY


def time_of_day(typed: str) -> time | None:
    """Such as `7`, `07:30`, `7.30pm` or `noon`, in lower case."""
    if not (found := _TIME.fullmatch(typed)):
        return _NAMED.get(typed)
    hour, minute = int(found[1]), int(found[2] or 0)
    if found[3]:
        return time(hour % 12 + 12 * (found[3] == "p"), minute) if 1 <= hour <= 12 else None
    return time(hour % 24, minute) if (hour, minute) <= (24, 0) else None


def hours_of(typed: str) -> Hours | None:
    """None for `none`, and `ValueError` for what is no span."""
    text = " ".join(typed.lower().split()).strip("\"'“”")
    if text in _NO_HOURS:
        return None
    ends = found.groups() if (found := _SPAN.fullmatch(text)) else ("", "")
    start, end = map(time_of_day, ends)
    if start is None or end is None:
        raise ValueError("give two times, such as 22:00-08:00 or 10pm-8am, or none")
    if start == end:
        raise ValueError("the two times are the same. For no quiet hours give none, and for silence use /mute")
    hours = Hours(start, end)
    # Whoever types 10-8 or 9-5 hardly means twenty hours.
    if _BARE_HOUR.fullmatch(ends[0]) and hours.length > timedelta(hours=12) and end.hour < start.hour:
        raise ValueError("say which half of the day is meant, as in 10pm-8am or 22:00-08:00")
    return hours


def spelt_out(typed: str) -> str:
    return str(hours_of(typed) or NONE)
