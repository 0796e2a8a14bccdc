"""`/remember` and `/decide`."""

import asyncio

from core.errors import InputError, TooLargeError
from core.text import words
from memory.schema import FactKind, FactRow
from nodes.history.corrections import entry_for, repeated, subject_of
from nodes.history.statements import project_of, tidied, with_reason
from nodes.history.wording import shown
from nodes.services import Services
from penny.commands.call import Call

MAX_NOTE_CHARS = 2000


async def remember(call: Call) -> str:
    text = tidied(call.text).removeprefix("that ")
    if not words(text):
        raise InputError("Say what I should remember, like: /remember my NAS is a Synology")
    return await save(call.services, "fact", text, None, call.text, call.message_id)


async def decide(call: Call) -> str:
    decision, reason = with_reason(tidied(call.text))
    if not words(decision := tidied(decision)):
        raise InputError("Say what you decided, like: /decide use Postgres because we need JSON #shop")
    return await save(call.services, "decision", decision, reason, call.text, call.message_id)


async def save(
    services: Services, kind: FactKind, text: str, reason: str | None, typed: str, message_id: int | None
) -> str:
    """Gives what to tell the owner."""
    if len(typed) > MAX_NOTE_CHARS:
        raise TooLargeError(
            f"That has {len(typed):,} characters, and a note can have {MAX_NOTE_CHARS:,}. Save it in parts."
        )
    fact = FactRow(
        kind=kind,
        origin="owner",
        subject=subject_of(text),
        text=text,
        reason=reason,
        quote=typed.strip(),
        message_id=message_id,
        project=project_of(typed),
        time=services.clock.now(),
    )
    known = await services.memory.facts.all()
    if same := await asyncio.to_thread(repeated, fact, known):
        return f"I have that already: {described(same)}."
    entry = await asyncio.to_thread(entry_for, fact, known)
    if not await services.memory.facts.add(entry):
        raise InputError("That message was erased before I could save it. Send it again.")
    services.indexes.nudge()
    replaced = "".join(f" That replaces “{shown(old.text)}”." for old in known if old.id in entry.ends)
    return f"{'Decided' if kind == 'decision' else 'Remembered'}: {described(fact)}.{replaced}"


def described(fact: FactRow) -> str:
    joint = " " if (fact.reason or "").lower().startswith("because") else " because "
    reason = f",{joint}{shown(fact.reason)}" if fact.reason else ""
    return shown(fact.text) + reason + (f" (#{shown(fact.project)})" if fact.project else "")
