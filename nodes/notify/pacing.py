"""Whether now is a good time."""

from datetime import UTC, datetime, timedelta

from core.hours import DAY, hours_of
from core.parameters import Parameters
from memory.notices import Standing
from nodes.timing.wording import short_time

_USUAL_MINIMUM = Parameters().notify_cooldown_min
_MOST_DOUBLINGS = 40
_QUIET_BEFORE_A_CHECK_IN = 2 * DAY


def gap(parameters: Parameters, unanswered: int) -> timedelta:
    """The wait after a notice. It spreads the day's few over the waking hours, and doubles with each one ignored."""
    seconds = parameters.notify_cooldown_min
    if seconds >= _USUAL_MINIMUM:  # Whoever lowers it wants them closer together.
        quiet = hours_of(parameters.quiet_hours)
        awake = DAY - quiet.length if quiet else DAY
        seconds = max(seconds, awake.total_seconds() / (parameters.notify_daily_cap + 1))
    doublings = min(max(unanswered - 1, 0), _MOST_DOUBLINGS)
    return timedelta(seconds=min(seconds * 2**doublings, parameters.notify_cooldown_max))


def hold(standing: Standing, parameters: Parameters, now: datetime) -> str | None:
    """Why she must not speak now, which is in the owner's zone."""
    if mute := standing.mute:
        return f"I am muted until {short_time(mute.until, now) if mute.until else 'you send /unmute'}"
    if not parameters.notify_daily_cap:
        return "NOTIFY_DAILY_CAP is 0"
    if (quiet := hours_of(parameters.quiet_hours)) and now.time() in quiet:
        return f"these are quiet hours ({quiet}, QUIET_HOURS)"
    if standing.today >= parameters.notify_daily_cap:
        return f"today's limit of {parameters.notify_daily_cap} is reached (NOTIFY_DAILY_CAP)"
    if standing.unconfirmed:
        return "my last message has not been shown yet. Open the chat to see it"
    if standing.last and now < (free := standing.last.astimezone(UTC) + gap(parameters, standing.unanswered)):
        ignored = (
            f"my last {standing.unanswered} went unanswered" if standing.unanswered > 1 else "I wrote not long ago"
        )
        return f"{ignored}, so the next waits until {short_time(free, now)}"
    return None


def check_in_is_due(standing: Standing, parameters: Parameters, now: datetime) -> bool:
    """Only after some quiet, never to a stranger, and never twice without an answer."""
    if not (parameters.check_in_days and standing.first_heard and standing.last_heard):
        return False
    interval, last = parameters.check_in_days * DAY, standing.last_check_in or standing.first_heard
    quiet = now - standing.last_heard >= min(interval, _QUIET_BEFORE_A_CHECK_IN)
    return quiet and standing.last_heard >= last and now - last >= interval
