"""`/skills`."""

import asyncio

from core.errors import InputError
from core.markup import aside, escape
from nodes.routing.skills.adding import examples
from nodes.routing.skills.reading import read_skills
from nodes.verbs.registry import VERBS
from penny.commands.call import Call, Command


async def _run(call: Call) -> str:
    if call.text.lower() not in ("", "list"):
        raise InputError("/skills only lists them. To add one, run this in a terminal: penny skill add NAME")
    skills, skipped = await asyncio.to_thread(read_skills, call.services.owners_home, VERBS)
    listed = "\n".join(f"- **{escape(skill.name)}**: {escape(skill.about)}" for skill in skills)
    none = f"No skill is in use. `penny skill add NAME` starts one, or adds an example: {', '.join(examples())}."
    return "\n\n".join([listed or none, *(aside(f"Skipped: {each.why}") for each in skipped)])


SKILLS = Command("skills", "", "List your skills, and say what is wrong with any that is skipped.", _run)
