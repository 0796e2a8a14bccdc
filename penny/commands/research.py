"""`/research` and `/recall`."""

from dataclasses import replace

from core.errors import InputError
from memory.inbox import Result
from nodes.verbs.research.speech import typed
from penny.commands.call import Call, Command


async def _research(call: Call) -> Result:
    if not call.text or not (arguments := typed(call.text))["topic"]:
        raise InputError("Name a topic, like: /research deep heat pumps in old houses")
    # A report joins the conversation, so that it can be asked about.
    return replace(await call.perform("research", **arguments), kind="chat")


RESEARCHING = (
    Command("research", "[quick|deep] TOPIC", "Look into a topic, and write a checked report with sources.", _research),
)
