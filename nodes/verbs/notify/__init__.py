"""The notify verb: a message to the owner, now or later."""

from datetime import datetime
from functools import partial
from typing import Annotated
from uuid import uuid4

from pydantic import Field

from core.errors import InputError
from core.markup import escape
from core.messages import Answer
from core.records import current_run
from memory.outbox import CONFIRMED_BY_HISTORY
from memory.schema.digest import Awaited, DigestRow, Severity
from nodes.services import Services
from nodes.timing.wording import short_time
from nodes.verbs.notify.digest import channels_of, destination, keeps_quiet, mute_of, next_digest, quiet_until
from nodes.verbs.notify.speech import request_in
from nodes.verbs.verb import Arguments, Request, Verb, also_called, at_most
from tools.verbs import Action, Outcome

MAX_CHARS = 4000
PER_HOUR = 60
"""Critical ones have twice as many, so that lesser ones cannot crowd them out."""

_ALIASES = {"urgent": "high", "error": "high", "warning": "medium", "normal": "medium", "web": "browser"}
_LABELS = {"critical": "Critical", "high": "Important"}


class NotifyArguments(Arguments, frozen=True):
    """Message the user; low and info wait for a digest."""

    message: Annotated[str, Field(min_length=1), at_most(MAX_CHARS)]
    severity: Annotated[Severity, also_called(_ALIASES)] = "info"
    channel: Annotated[str, at_most(40), also_called(_ALIASES)] | None = None

    @property
    def named(self) -> str | None:
        return None if self.channel in ("inline", "digest") else self.channel


async def _prepare(request: Request, notice: NotifyArguments) -> Action:
    services = request.services
    if notice.named and notice.named not in channels_of(services):
        known = ", ".join(["inline", "digest", *channels_of(services)])
        raise InputError(f"No channel “{notice.named}” is set up, so nothing was sent. You have: {known}.")
    if awaited := await _awaited(services, notice):
        text = "Keep for the digest" if awaited == "digest" else "Keep until the quiet is over"
        return Action(
            f"{text} ({notice.severity}): {notice.message}", "changes", partial(_hold, request, notice, awaited)
        )
    channel = await destination(services, notice.named)
    text = f"Send to you on {channel} ({notice.severity}): {notice.message}"
    return Action(text, "changes", partial(_send, services, notice, channel))


async def _awaited(services: Services, notice: NotifyArguments) -> Awaited | None:
    if notice.channel == "inline":
        return None
    if notice.channel == "digest" or notice.severity in ("low", "info"):
        return "digest"
    if notice.severity != "medium":
        return None
    return "quiet" if await keeps_quiet(services, await services.now()) else None


async def _send(services: Services, notice: NotifyArguments, channel: str) -> Outcome:
    label = _LABELS.get(notice.severity, "Notice")
    answer = Answer(text=f"**{label}:** {escape(services.settings.redact(notice.message))}")
    hourly = PER_HOUR * (2 if notice.severity == "critical" else 1)
    await services.memory.digest.send(answer, channel=channel, run_id=current_run.get() or uuid4().hex, hourly=hourly)
    services.memory.outbox.bell.ring()
    services.indexes.nudge()
    if services.is_trial:
        status, text = "queued", f"This is a test, so it goes nowhere else.\n\n{answer.text}"
    elif channel in CONFIRMED_BY_HISTORY:
        status, text = "sent", "Sent. It is in our conversation."
    elif channel == "terminal":
        status, text = "queued", "It is on its way, and shows once the chat in your terminal is open."
    else:
        status, text = "queued", f"It is on its way to {channel.title()}."
    return Outcome(answer=Answer(text=text), data={"status": status, "channel": channel})


async def _hold(request: Request, notice: NotifyArguments, awaited: Awaited) -> Outcome:
    services = request.services
    row = DigestRow(
        origin="owner",
        run_id=current_run.get() or uuid4().hex,
        message_id=request.message_id,
        text=services.settings.redact(notice.message),
        severity=notice.severity,
        channel=notice.named,
        awaits=awaited,
    )
    count, now = await services.memory.digest.hold(row), await services.now()
    until = await _expected(services, awaited, now)
    where = "in your digest" if awaited == "digest" else "while I keep quiet,"
    text = f"Not sent yet: it waits {where} until {short_time(until, now) if until else 'you send /unmute'}."
    if services.is_trial:
        text = "This is a test, so it will never be sent."
    text += f" It has come {count} times." * (count > 1) + " `/digest` shows it now."
    data = {"status": "waiting", "awaits": awaited, "until": until and until.isoformat(), "count": count}
    return Outcome(answer=Answer(text=text), data=data)


async def _expected(services: Services, awaited: Awaited, now: datetime) -> datetime | None:
    """None while she is muted for good."""
    due = next_digest(services.parameters, now) if awaited == "digest" else now
    if mute := await mute_of(services):
        if not mute.until:
            return None
        due = max(due, mute.until.astimezone(now.tzinfo))
    return quiet_until(awaited, services.parameters, due) or due


NOTIFY = Verb("notify", NotifyArguments, _prepare, lambda text, _: request_in(text))
