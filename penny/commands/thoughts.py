"""`/think` and `/thoughts`."""

import re

from core.errors import InputError
from core.markup import aside, escape
from core.messages import Answer, Source
from memory.inbox import Result
from memory.schema import SeedKind, ThoughtRow, Valence
from nodes.timing.wording import short_day
from penny.commands.call import Call, Command

_LISTED = 15
_REQUEST = re.compile(r"(?:(like|dislike) +)?#?([0-9]{1,18})", re.IGNORECASE)
_PROVENANCES: dict[SeedKind, str] = {
    "like": "your liking for {}",
    "question": "your question on “{}”",
    "free": "my own exploring",
    "asked": "your /think {}",
    "private": "something on your mind",
}
_RATINGS: dict[Valence, str] = {"like": "liked", "dislike": "disliked"}


def provenance(thought: ThoughtRow) -> str:
    return _PROVENANCES[thought.seed_kind].format(escape(thought.seed))


async def _think(call: Call) -> str | Result:
    if not call.text:
        raise InputError("Name a topic, like /think tide pools.")
    state = await call.graphs["thinking"].run(
        call.run_id, {"topic": call.text, "message_id": call.message_id}, call.emit
    )
    if not state["thought_id"]:
        return escape(state["report"])
    return _shown(await call.services.memory.thoughts.get(state["thought_id"]))


async def _thoughts(call: Call) -> str | Result:
    if not call.text:
        return await _list(call)
    if not (request := _REQUEST.fullmatch(call.text)):
        raise InputError("Send /thoughts for the list, /thoughts N to read one, or /thoughts like N or dislike N.")
    memory = call.services.memory
    thought = await memory.thoughts.get(int(request[2]))
    if request[1]:
        liked = request[1].lower() == "like"
        await memory.thoughts.rate(thought.id, "like" if liked else "dislike")
        return f"Noted: {'more' if liked else 'less'} like “{escape(thought.title)}”."
    # A question about it then finds its pages.
    await memory.runs.save_trace(await memory.runs.trace(thought.run_id or ""))
    return _shown(thought)


async def _list(call: Call) -> str:
    memory = call.services.memory
    if not (thoughts := await memory.thoughts.page(_LISTED)):
        return "No thoughts yet. I look into what you /like while you're away, and /think TOPIC starts one now."
    zone = (await call.services.now()).tzinfo
    lines = [
        f"- **{each.id}.** {escape(each.title)} ({short_day(each.time.astimezone(zone), year=False)}, {_status(each)})"
        for each in thoughts
    ]
    return "\n".join([*lines, "", "`/thoughts N` shows one. `/thoughts like N` and `/thoughts dislike N` steer me."])


def _status(thought: ThoughtRow) -> str:
    if thought.valence:
        return _RATINGS[thought.valence]
    if thought.shared or thought.shared_in:
        return "shared"
    return "read" if thought.read else "set aside" if thought.withdrawn else "waiting"


def _shown(thought: ThoughtRow) -> Result:
    """The first message to show a thought carries it. A later one rests on that, and is forgotten with it."""
    parts = [f"**{escape(thought.title)}**", thought.text, f"_Thought {thought.id}, from {provenance(thought)}._"]
    if thought.withdrawn:
        parts.append(aside(thought.withdrawn))
    answer = Answer(text="\n\n".join(parts), sources=[Source.model_validate(each) for each in thought.sources])
    if thought.shared_in:
        return Result(answer, "answered", "chat", rests_on=[thought.shared_in])
    return Result(answer, "answered", "chat", thought_id=thought.id)


THINKING = (
    Command("think", "TOPIC", "Look into a topic now.", _think),
    Command("thoughts", "[[like|dislike] N]", "List her latest thoughts, show one, or rate one.", _thoughts),
)
