"""`/persona`."""

import asyncio

from core.errors import InputError
from core.markup import aside, escape, verbatim
from nodes.personas import Personas
from penny.commands.call import Call, Command


def _answer(personas: Personas, text: str, is_trial: bool) -> str:
    match text.split(maxsplit=1):
        case [] | ["list"]:
            return _listing(personas)
        case ["show", *named]:
            shown, trouble = (personas.get(named[0]), None) if named else personas.active()
            called = f"**{escape(shown.name)}** calls herself {escape(shown.front.name)}."
            return "\n\n".join(filter(None, [called, verbatim(shown.voice), trouble and aside(trouble)]))
        case ["switch", name]:
            text = name
        case ["create" | "delete", *_]:
            return f"That is done in a terminal: {escape(f'penny persona {text[:100]}')}"
    if is_trial:
        raise InputError("A test uses your real persona, and does not change it. Switch outside test mode.")
    chosen = personas.switch(text)
    return escape(f"Switched to {chosen.name}. From your next message on, I'm {chosen.front.name}.")


def _listing(personas: Personas) -> str:
    (found, problems), (active, trouble) = personas.all(), personas.active()
    lines = [f"- **{escape(each.name)}**{' (active)' * (each == active)}: {escape(each.about)}" for each in found]
    remarks = [f"Skipped: {problem}" for problem in problems if problem not in (trouble or "")]
    how = "`/persona NAME` switches, and `penny persona create NAME` makes a new one."
    return "\n\n".join(["\n".join(lines), *map(aside, filter(None, [trouble, *remarks])), how])


async def _run(call: Call) -> str:
    services = call.services
    return await asyncio.to_thread(_answer, Personas(services.owners_home), call.text, services.is_trial)


PERSONA = Command("persona", "[NAME | show [NAME]]", "List her personas, switch to one, or show one.", _run)
