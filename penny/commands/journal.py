"""`/journal` and `/digest`."""

import re
from functools import partial

from memory.inbox import Result
from nodes.verbs.journal.days import DAY_NAME
from nodes.verbs.notify.digest import compose
from penny.commands import interview
from penny.commands.call import Call, Command

_FLAGS = re.IGNORECASE | re.DOTALL
# "Read a good book" is an entry, so only what looks like a day may follow.
_LOOK = re.compile(
    rf"(read|show|trends?|review|week|weekly)(?: (?:for )?({DAY_NAME}|tomorrow|\d[\d./-]*))?[.!?]?", _FLAGS
)
_DAY_ALONE = re.compile(DAY_NAME, _FLAGS)
_WRITE = re.compile(rf"(?:(?:write|add)(?:$|[:\s]+))?(?:({DAY_NAME}):)?(.*)", _FLAGS)


async def _journal(call: Call) -> Result | str:
    if call.text.lower() in ("help", "?"):  # An entry cannot be taken back.
        return JOURNALLING[0].help
    if look := _LOOK.fullmatch(call.text):
        return await call.perform("journal", action=look[1], date=look[2])
    if _DAY_ALONE.fullmatch(call.text):
        return await call.perform("journal", action="read", date=call.text)
    if (write := _WRITE.fullmatch(call.text)) and any(write.groups()):
        return await call.perform("journal", action="write", date=write[1], entry=write[2].strip())
    return await interview.begin(call)


async def _digest(call: Call) -> str:
    written = partial(compose, "Your digest", "send /digest again.")
    shown = await call.services.memory.digest.show(call.run_id, written)
    return shown.text if shown else "Nothing is waiting for your digest."


JOURNALLING = (
    Command(
        "journal",
        "[TEXT | read [DAY] | trends | review]",
        "Add to your journal, or look back. Alone, it asks a few short questions.",
        _journal,
    ),
    Command("digest", "", "Show the notices that are waiting, and clear them.", _digest),
)
