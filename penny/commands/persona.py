"""`/persona`."""

import asyncio

from core.markup import aside, escape, verbatim
from nodes.personas import Personas
from penny.commands.call import Call, Command


def _answer(personas: Personas, text: str) -> str:
    match text.split(maxsplit=1):
        case [] | ["list"]:
            return _listing(personas)
        case ["show", *named]:
            shown = personas.get(named[0]) if named else personas.active()[0]
            return f"**{escape(shown.name)}** calls herself {escape(shown.front.name)}.\n\n{verbatim(shown.voice)}"
        case ["switch", name]:
            text = name
        case ["create" | "delete", _]:
            return f"That is done in a terminal: {escape(f'penny persona {text[:100]}')}"
    chosen = personas.switch(text)
    return escape(f"Switched to {chosen.name}. From your next message on, I'm {chosen.front.name}.")


def _listing(personas: Personas) -> str:
    (found, problems), (active, trouble) = personas.all(), personas.active()
    lines = [f"- **{escape(each.name)}**{' (active)' * (each == active)}: {escape(each.about)}" for each in found]
    remarks = [f"Skipped: {problem}" for problem in problems if problem not in (trouble or "")]
    how = "`/persona NAME` switches, and `penny persona create NAME` makes a new one."
    return "\n\n".join(["\n".join(lines), *map(aside, filter(None, [trouble, *remarks])), how])


async def _run(call: Call) -> str:
    return await asyncio.to_thread(_answer, Personas(call.services.settings.penny_home), call.text)


PERSONA = Command("persona", "[NAME | show [NAME]]", "List her personas, switch to one, or show one.", _run)
