"""`/research` and `/recall`."""

from dataclasses import replace

from core.errors import InputError
from memory.inbox import Result
from nodes.verbs.recall import speech as recall
from nodes.verbs.research import speech as research
from penny.commands.call import Call, Command


async def _research(call: Call) -> Result:
    if not call.text or not (arguments := research.typed(call.text))["topic"]:
        raise InputError("Name a topic, like: /research deep heat pumps in old houses")
    # A report joins the conversation, so that it can be asked about.
    return replace(await call.perform("research", **arguments), kind="chat")


async def _recall(call: Call) -> Result:
    if not call.text:
        raise InputError("Say what to look for, like: /recall boiler, or: /recall decisions #shop since March")
    return await call.perform("recall", **recall.typed(call.text, await call.services.now()))


RESEARCHING = (
    Command("research", "[quick|deep] TOPIC", "Look into a topic, and write a checked report with sources.", _research),
    Command(
        "recall",
        "[LAYER] [WORDS] [#project] [since TIME] [until TIME]",
        "Search her memory. Layers: decisions, threads, persona, semantic, raw, documents, mail, agent notes.",
        _recall,
    ),
)
