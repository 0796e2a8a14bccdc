"""What was said, and the time now, give the first run and the rule, or a question, or a refusal. Never a guess."""

from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from core.errors import InputError
from core.recurrence import WEEKDAYS, moment, next_after
from nodes.timing.phrases import DAY_SECONDS, Hour, Said
from nodes.timing.request import NO_LAST_DAY

HORIZON_YEARS = 10
SHORTEST_REPEAT_SECONDS = 60

WHEN = "When? Like “in 20 minutes”, “tomorrow at 7.30pm” or “every weekday at 18:00”."
_TOO_FAR = f"That is over {HORIZON_YEARS} years away, which is as far as I plan. When should it be?"
_HORIZON = timedelta(days=HORIZON_YEARS * 366)
_SMALL_HOURS = 6


class UnclearError(InputError):
    """Its text is a question, which the owner's next message can answer."""


@dataclass(frozen=True)
class Timing:
    first: datetime
    rule: str | None = None


def timing_of(said: Said, now: datetime) -> Timing:
    """`now` is in the owner's zone."""
    if said.until:
        return _ending(timing_of(replace(said, until=None), now), said.until, now)
    if not said.given:
        raise UnclearError(WHEN)
    spans = (said.delay, (said.ahead or 0) * DAY_SECONDS, (said.months_ahead or 0) * 30 * DAY_SECONDS)
    if max(abs(span or 0) for span in spans) > _HORIZON.total_seconds():
        raise UnclearError(_TOO_FAR)
    if said.either_way:
        a, b = said.either_way
        raise UnclearError(f"Is that {a} {date(2000, b, 1):%B} or {b} {date(2000, a, 1):%B}?")
    timing = _repeating(said, now) if said.repeats else Timing(_once(said, now))
    if timing.first <= now.astimezone(UTC):
        raise UnclearError(
            f"That time has passed: it is now {now:%H:%M on %A} {now.day} {now:%B %Y}. When should it be?"
        )
    if timing.first - now > _HORIZON:
        raise UnclearError(_TOO_FAR)
    return timing


def _ending(timing: Timing, until: Said, now: datetime) -> Timing:
    """A length counts from the first run, so that "daily for 7 days" comes seven times."""
    if not timing.rule:
        return timing
    first = timing.first.astimezone(now.tzinfo).date()
    try:
        if until.which == "in":
            days = [_days(until, first)[0] - timedelta(days=1)]
        else:
            days = _days(until, now.date()) if until.delay is None and not until.either_way else []
    except (UnclearError, OverflowError, ValueError):  # An answer to a question would be taken for the repeat's day.
        days = []
    if not days:
        raise InputError(NO_LAST_DAY)
    if not (last := next((day for day in days if day >= first), None)):
        raise InputError(f"That would end before it first comes, on {first.day} {first:%B %Y}. Give a later last day.")
    return replace(timing, rule=f"{timing.rule} until {last}")


def _once(said: Said, now: datetime) -> datetime:
    if said.delay is not None:
        return now.astimezone(UTC) + timedelta(seconds=said.delay)
    days = _days(said, now.date())
    if said.which == "in" and not said.hours and not said.part:
        return moment(datetime.combine(days[0], now.time()), now.tzinfo)
    clock, *others = _times(said)
    if others or len(said.weekdays or ()) > 1:
        raise UnclearError("A one-off has one time. Which shall it be? For a repeat, say “every”.")
    hour = (said.hours or ())[0]
    # At noon, "at 7:30" may well mean this evening.
    could_be_today = days[0] == now.date() and not (hour.half or said.part or said.weekdays) and hour.hour < 12
    if could_be_today and clock <= now.time() < clock.replace(hour=hour.hour + 12):
        raise UnclearError(_which_half(hour))
    # Midnight, and "tonight at 1", lie at the end of the day that is named.
    overnight = hour.half == "midnight" or (said.part == "night" and clock.hour < _SMALL_HOURS)
    overnight = overnight and bool(said.given.keys() - {"hours", "part"})
    moments = [moment(datetime.combine(day + timedelta(days=overnight), clock), now.tzinfo) for day in days]
    return next((each for each in moments if each > now.astimezone(UTC)), moments[0])


def _days(said: Said, today: date) -> list[date]:
    """The days that could be meant, soonest first."""
    if said.day is not None:
        days = _dates(said, today)
    elif said.ahead is not None or said.months_ahead is not None:
        days = [today + relativedelta(days=said.ahead or 0, months=said.months_ahead or 0)]
    elif said.weekdays:
        return _weekdays(said, today)
    elif said.which:
        raise UnclearError("On which day?")
    else:
        return [today, today + timedelta(days=1)]
    if said.weekdays and days[0].weekday() not in said.weekdays:
        raise UnclearError(f"{days[0].day} {days[0]:%B %Y} is a {days[0]:%A}. Which day do you mean?")
    return days


def _dates(said: Said, today: date) -> list[date]:
    if said.year and said.year > today.year + HORIZON_YEARS:
        raise UnclearError(_TOO_FAR)
    years = [said.year] if said.year is not None else range(today.year, today.year + 9)
    found = []
    for year in years:
        for month in [said.month] if said.month is not None else range(1, 13):
            try:
                last = monthrange(year, month)[1]
                found.append(date(year, month, last if said.day == -1 else said.day or 0))
            except ValueError:
                continue
    if not found:
        raise UnclearError("There is no such date. Which day do you mean?")
    coming = [day for day in found if day >= today] or found
    # Today's date with an hour that is gone is a slip, and no wish for next year.
    return coming[:1] if said.month else coming[:2]


def _weekdays(said: Said, today: date) -> list[date]:
    wanted, week = (said.weekdays or ())[0], timedelta(days=7)
    this_week = today + timedelta(days=wanted - today.weekday())
    if said.which == "next" and this_week > today:
        later = this_week + week
        raise UnclearError(f"Is that {this_week:%A} {this_week.day} {this_week:%B} or {later.day} {later:%B}?")
    return [this_week + week] if said.which or this_week < today else [this_week, this_week + week]


def _times(said: Said) -> list[time]:
    if not said.hours:
        raise UnclearError("At what time?")
    return sorted({_time(hour, said.part) for hour in said.hours})


def _time(given: Hour, part: str | None) -> time:
    hour, half = given.hour, given.half
    if hour > 23 or given.minute > 59 or (half == "am" and hour > 12) or (half == "pm" and not hour):
        raise UnclearError("There is no such time of day. At what time?")
    if half is None and part:
        half = ("am" if hour % 12 < _SMALL_HOURS else "pm") if part == "night" else part
    if half is None and (given.bare or hour <= _SMALL_HOURS):
        raise UnclearError(_which_half(given))
    return time(hour % 12 + 12 * (half == "pm") if half in ("am", "pm") else hour, given.minute)


def _which_half(hour: Hour) -> str:
    written = f"{hour.hour}:{hour.minute:02}" if hour.minute else str(hour.hour)
    return f"Is that {written}am or {written}pm?"


def _repeating(said: Said, now: datetime) -> Timing:
    count = 1 if said.count is None else said.count
    if said.cron:
        return Timing(next_after(said.cron, now), said.cron)
    seconds = count * {"second": 1, "day": DAY_SECONDS, "week": 7 * DAY_SECONDS}.get(said.every or "", 28 * DAY_SECONDS)
    if seconds < SHORTEST_REPEAT_SECONDS:
        raise InputError("That is too often: the shortest repeat is every minute. Choose a longer one.")
    if seconds > 366 * DAY_SECONDS:
        raise InputError("The longest repeat is every year. Choose a shorter one.")
    if said.every == "second":
        if said.given.keys() - {"every", "count"} or seconds % 60:
            raise InputError(
                "A repeat by the stopwatch takes whole minutes, and runs day and night. For certain hours or days, "
                "use cron: “0 9-17 * * 1-5” is hourly from 9 to 17 on weekdays."
            )
        rule = f"every {int(seconds // 60)} minutes"
        return Timing(next_after(rule, now), rule)
    if said.every == "week" and not said.weekdays:
        raise UnclearError("On which day of the week?")
    if said.every in ("day", "week") and count > 1:
        return _striding(said, int(seconds // DAY_SECONDS), now)
    days = _cron_days(said, count, now)
    rule = ";".join(f"{clock.minute} {clock.hour} {fields}" for clock in _times(said) for fields in days)
    start = now
    if said.ahead or (said.day and said.every in ("day", "week")):  # As in "daily at 9am starting tomorrow".
        midnight = datetime.combine(_days(replace(said, weekdays=None), now.date())[0], time(), now.tzinfo)
        start = max(now, midnight - timedelta(seconds=1))
    return Timing(next_after(rule, start), rule)


def _striding(said: Said, days: int, now: datetime) -> Timing:
    clock, *others = _times(said)
    if others or len(said.weekdays or ()) > 1:
        raise InputError("Such a repeat has one day and one time. Set one for each.")
    return Timing(_once(said, now), f"every {days} days at {clock:%H:%M}")


def _cron_days(said: Said, count: float, now: datetime) -> list[str]:
    """The last three fields of each cron line."""
    if said.every in ("day", "week"):
        return [f"* * {','.join(WEEKDAYS[day] for day in said.weekdays or ()) or '*'}"]
    if count not in ((1,) if said.every == "year" else (1, 2, 3, 4, 6, 12)):
        raise InputError("I can repeat every 1, 2, 3, 4, 6 or 12 months. Choose one of those.")

    def months_from(first: int) -> list[int]:
        return [first] if said.every == "year" else [month for month in range(1, 13) if (month - first) % count == 0]

    def line(day: object, among: list[int], weekday: str = "*") -> list[str]:
        return [f"{day} {'*' if len(among) == 12 else ','.join(map(str, among))} {weekday}"] if among else []

    if said.nth and said.weekdays:
        weekday = f"{(said.weekdays[0] + 1) % 7}{'l' if said.nth < 0 else f'#{said.nth}'}"
        first = next_after(f"{_times(said)[-1]:%M %H} * * {weekday}", now).astimezone(now.tzinfo)
        return line("*", months_from(first.month), weekday)
    if said.day is None or (said.every == "year" and not said.month):
        raise UnclearError(
            "On which date? Like “the 1st”." if said.every == "month" else "On which date? Like “8 May”."
        )
    months = months_from(_dates(said, now.date())[0].month)
    # Cron would skip a month that is too short. The rent is still due in it.
    if said.day in (-1, 31):
        return line("l", months)
    return line(said.day, months) + line("l", [2] if said.day > 28 and 2 in months else [])
