"""`/mute` and `/unmute`."""

import re
from datetime import UTC, datetime, time, timedelta

from core.errors import InputError
from core.hours import DAY, time_of_day
from nodes.timing.wording import short_time
from penny.commands.call import Call, Command

LONGEST = timedelta(days=366)

_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), timedelta(seconds=1)),
    **dict.fromkeys(("m", "min", "minute"), timedelta(minutes=1)),
    **dict.fromkeys(("h", "hr", "hour"), timedelta(hours=1)),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "wk", "week"), 7 * DAY),
    **dict.fromkeys(("mo", "month"), 30 * DAY),
    **dict.fromkeys(("y", "year"), 365 * DAY),
}
_NUMBERS = {"half an": 0.5, "half a": 0.5, "an": 1, "a": 1} | {
    word: number for number, word in enumerate(("one", "two", "three", "four", "five", "six", "seven"), 1)
}
_PART = re.compile(rf"(\d{{1,6}}(?:\.\d{{1,3}})?|(?:{'|'.join(_NUMBERS)})(?= )) ?([a-z]+)(?:,? (?:and )?)?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FOR_GOOD = ("", "forever", "for ever", "for good")
_MAX_CHARS = 60
_STILL = "Reminders and schedules still arrive."


def end_of(typed: str, now: datetime) -> datetime:
    """When a mute such as `3d`, `for two hours` or `until Monday` is over."""
    text = " ".join(typed.lower().split()).rstrip(".!")
    if len(text) > _MAX_CHARS:
        end = None
    elif text.startswith(("until ", "till ")):
        end = _next(text.partition(" ")[2], now)
    elif text.removeprefix("for ") == "today":
        end = _next("tomorrow", now)
    else:
        end = _after(text.removeprefix("for "), now)
    if end is None:
        raise InputError(
            "I can't tell how long that is, so nothing has changed. "
            "Try /mute 3d, /mute 2 hours, /mute until 18:00, /mute until Monday, or just /mute. /unmute ends it."
        )
    if not now < end <= now + LONGEST:
        raise InputError("A mute must end in the future, and within a year. /mute alone lasts until /unmute.")
    return end


def _after(text: str, now: datetime) -> datetime | None:
    if not text or _PART.sub("", text):
        return None
    span = timedelta(0)
    for number, name in _PART.findall(text):
        if not (unit := _UNITS.get(name) or (len(name) > 2 and _UNITS.get(name.removesuffix("s")))):
            return None
        span += min(unit * (_NUMBERS.get(number) or float(number)), 2 * LONGEST)
    return (now.astimezone(UTC) + span).astimezone(now.tzinfo)


def _next(text: str, now: datetime) -> datetime | None:
    """A day stands for its start."""
    midnight = datetime.combine(now.date(), time(0), now.tzinfo)
    if text == "tomorrow":
        return midnight + DAY
    for number, name in enumerate(_WEEKDAYS):
        if text in (name, name[:3]):
            return midnight + DAY * ((number - now.weekday()) % 7 or 7)
    if re.fullmatch(r"20\d\d-\d\d-\d\d", text):
        try:
            return datetime.fromisoformat(text).replace(tzinfo=now.tzinfo)
        except ValueError:
            return None
    if (clock := time_of_day(text)) is None:
        return None
    end = datetime.combine(now.date(), clock, now.tzinfo)
    return end if end > now else end + DAY


async def _mute(call: Call) -> str:
    memory = call.services.memory
    now = await call.services.now()
    until = end_of(call.text, now) if call.text.lower() not in _FOR_GOOD else None
    await memory.notices.mute(until)
    return f"I'll keep my thoughts to myself until {short_time(until, now) if until else 'you send /unmute'}. {_STILL}"


async def _unmute(call: Call) -> str:
    if await call.services.memory.notices.unmute():
        return "Unmuted. I'll tell you when I find something good."
    return "I wasn't muted."


MUTING = (
    Command("mute", "[HOW LONG]", "Stop her thoughts and check-ins, for good or for a time such as `3d`.", _mute),
    Command("unmute", "", "Let her share her thoughts again.", _unmute),
)
