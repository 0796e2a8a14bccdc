"""When waiting notices go, and how they read."""

from collections.abc import Sequence
from datetime import datetime, time
from functools import partial

from core.hours import DAY, hours_of
from core.markup import aside, escape
from core.messages import Answer
from core.parameters import Parameters
from memory.outbox import CONFIRMED_BY_HISTORY
from memory.schema import MuteRow
from memory.schema.digest import Awaited, DigestRow
from nodes.services import Services

MAX_DIGEST_CHARS = 8000

_TITLES: dict[Awaited, str] = {"digest": "Your digest", "quiet": "Held while I was keeping quiet"}


def next_digest(parameters: Parameters, now: datetime) -> datetime:
    return _next(time.fromisoformat(parameters.digest_time), now)


def quiet_until(awaited: Awaited, parameters: Parameters, now: datetime) -> datetime | None:
    """The end of the quiet hours, if they hold such a notice back now."""
    if not (quiet := hours_of(parameters.quiet_hours)) or now.time() not in quiet:
        return None
    # A digest that was missed does not wake the owner. One that they set within quiet hours is wanted then.
    is_wanted = awaited == "digest" and time.fromisoformat(parameters.digest_time) in quiet
    return None if is_wanted else _next(quiet.end, now)


def is_due(notice: DigestRow, parameters: Parameters, now: datetime) -> bool:
    """`now` is in the owner's zone."""
    if quiet_until(notice.awaits, parameters, now):
        return False
    came = notice.time.astimezone(now.tzinfo)
    # What a clock that ran far ahead left behind must not wait until then.
    return notice.awaits == "quiet" or now >= next_digest(parameters, came) or came > now + DAY


def compose(title: str, rest: str, notices: Sequence[DigestRow]) -> tuple[Answer, int]:
    """As many as fit one message, each whole, and their number."""
    lines: list[str] = []
    for notice in notices:
        line = f"- {escape(' '.join(notice.text.split()))}" + f" ({notice.count} times)" * (notice.count > 1)
        if lines and sum(map(len, lines)) + len(line) > MAX_DIGEST_CHARS:
            break
        lines.append(line)
    more = [aside(f"{len(notices) - len(lines)} more: {rest}")] * (len(lines) < len(notices))
    return Answer(text="\n\n".join([f"**{title}**", "\n".join(lines), *more])), len(lines)


async def mute_of(services: Services) -> MuteRow | None:
    return (await services.memory.notices.standing("", services.clock.now())).mute


async def keeps_quiet(services: Services, now: datetime) -> bool:
    """In quiet hours, or when muted."""
    return bool(quiet_until("quiet", services.parameters, now) or await mute_of(services))


def channels_of(services: Services) -> list[str]:
    return [*services.settings.channels, "terminal", *sorted(CONFIRMED_BY_HISTORY)]


async def destination(services: Services, named: str | None) -> str:
    """A channel that has been switched off since it was named gives way to the usual one."""
    if named and named in channels_of(services):
        return named
    return await services.memory.outbox.destination(services.parameters.notify_channel)


async def send_digest_if_due(services: Services) -> None:
    memory = services.memory
    if not (waiting := await memory.digest.waiting()):
        return
    now = await services.now()
    due = dict.fromkeys((each.awaits, each.channel) for each in waiting if is_due(each, services.parameters, now))
    if not due or await mute_of(services):
        return
    for awaited, named in due:
        written = partial(compose, _TITLES[awaited], "they follow.")
        await memory.digest.release(awaited, named, await destination(services, named), written)
    memory.outbox.bell.ring()
    services.indexes.nudge()


def _next(hour: time, now: datetime) -> datetime:
    today = datetime.combine(now.date(), hour, now.tzinfo)
    return today if today > now else today + DAY
