"""Carries out what the owner asked for, through the gateway. The reply is the recorded result."""

import asyncio
from collections.abc import Mapping
from typing import Any

from langgraph.config import get_stream_writer
from pydantic import BaseModel, Field

from core.errors import ModelError, PennyError, StorageError
from core.markup import escape
from core.messages import Answer
from core.models import Prompt
from nodes.personas import persona
from nodes.planning.intent import refers_back, without_preamble
from nodes.planning.orders import holds_others_words, own_part
from nodes.progress import announce
from nodes.prompts import fill
from nodes.routing.rulebook import Rulebook
from nodes.services import Services
from nodes.state import ChatState, Situation, Wish
from nodes.verbs.produce import PRODUCE
from nodes.verbs.registry import VERBS, perform
from nodes.verbs.signatures import signatures
from nodes.verbs.verb import Request, RunGraph
from tools.mcp import ServerError
from tools.verbs import Caller

_ARGUMENT_TOKENS = 600
_NOTHING_DONE = "I couldn't work out what to do, so nothing was done. /commands lists the exact ways to ask."


class Choice(BaseModel):
    verb: str = Field(json_schema_extra={"enum": [*VERBS, "none"]})


def wish_in(text: str, situation: Situation) -> Wish | None:
    """What code can tell from the wording."""
    request = without_preamble(text)
    for verb in VERBS.values():
        if (arguments := verb.heard(request, situation)) is not None:
            exposed = verb is PRODUCE and _rests_on_pasted_words(request, situation, arguments)
            return Wish(verb=verb.name, arguments=dict(arguments), exposed=exposed)
    return None


def _rests_on_pasted_words(request: str, situation: Situation, arguments: Mapping[str, object]) -> bool:
    """A message may end in "save it as…", and so may a text that is pasted into it."""
    if (own := own_part(request)) == request:
        return False
    alone = PRODUCE.heard(f"{own} words", situation)
    return alone is None or alone.get("output_path") != arguments.get("output_path")


async def choose(services: Services, state: ChatState) -> ChatState:
    """The model picks a verb from the owner's message alone, unless that points at what was said before."""
    text, situation = services.settings.redact(state["text"]), state["situation"]
    history = situation.history[-2:] if refers_back(text) else []
    verbs = (await asyncio.to_thread(Rulebook, services, VERBS)).verbs()

    def prompt(step: str) -> Prompt:
        task = fill("act", verbs=signatures(verbs.values()), text=text, now=f"{situation.now:%A %Y-%m-%d}", step=step)
        return Prompt(persona(services), history, task)

    announce("Thinking…")
    try:
        choice = await services.model.decide(prompt(fill("act_verb")), Choice, purpose="act")
        if not (verb := verbs.get(choice.verb)):
            return {"wish": None, "remarks": [*state["remarks"], _NOTHING_DONE]}
        asked = prompt(fill("act_arguments", verb=verb.name))
        arguments = await services.model.decide(asked, verb.arguments, purpose="act", reply_tokens=_ARGUMENT_TOKENS)
    except ModelError:
        return {"wish": None, "remarks": [*state["remarks"], _NOTHING_DONE]}
    given: Mapping[str, Any] = arguments.model_dump(mode="json", exclude_unset=True)
    if verb.name == "dispatch" and given.get("action") == "mail.draft" and not services.settings.mail_accounts:
        return {"wish": None, "route": "write"}
    exposed = bool(history) or holds_others_words(text)
    return {"wish": Wish(verb=verb.name, arguments=dict(given), chooser="model", exposed=exposed)}


async def act(services: Services, run_graph: RunGraph, state: ChatState) -> ChatState:
    wish = state["wish"]
    assert wish
    caller = Caller(wish.chooser, state["text"], wish.exposed)
    request = Request(services, caller, get_stream_writer(), run_graph, state.get("message_id"), state["situation"])
    try:
        outcome = await perform(request, wish.verb, wish.arguments)
    except StorageError:
        raise
    except PennyError as error:
        quotes_a_server = isinstance(error, ServerError)
        return {"reply": Answer(text=escape(str(error))), "outcome": "failed", "stays_private": quotes_a_server}
    return {"reply": outcome.answer, "outcome": "done", "stays_private": outcome.private}
