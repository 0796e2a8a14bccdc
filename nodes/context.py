"""Gathers what she knows before she reads the message: the time, the owner, the conversation so far."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from core.models import Prompt, Turn, count_tokens
from core.text import shorten
from memory.messages import Exchange
from nodes.prompts import fill
from nodes.services import Services
from nodes.state import ChatState, Lookup, Situation, Trace
from tools.web import urls_in

HISTORY_SHARE = 0.25
"""Of the model's window."""
MESSAGE_MAX_CHARS = 2000
FOLLOW_UP_WITHIN = timedelta(hours=12)
_STRIDE = 8
_SOURCE_TAG_TOKENS = 150

_CITATION = re.compile(r" ?(?<!\\)\[\d{1,2}\]")


async def context(services: Services, state: ChatState) -> ChatState:
    private = state.get("mode") == "private"
    parameters = services.parameters
    profile = await services.memory.profile.get()
    now = services.local_time(profile)
    exchanges = await services.memory.messages.exchanges(-(-parameters.message_context_limit // 2), private=private)
    status = await services.model.status()

    problem = status.problem
    if private and not problem and not status.local:
        problem = f"A private message stays here, and your model is elsewhere ({status.server})."
    history = recent_turns(exchanges, int(status.window * HISTORY_SHARE))
    task = fill("answer", sources="", about="", text=state["text"], repair="")
    room = await services.model.room(Prompt(fill("persona"), history, task), parameters.answer_max_tokens)

    sourced = _last_sourced(exchanges)
    if sourced and now - sourced.answer.time > FOLLOW_UP_WITHIN:
        sourced = None
    situation = Situation(
        now=now,
        profile=profile,
        history=history,
        links=[url for exchange in exchanges for url in _links(exchange)],
        last_answer=sourced.answer.text if sourced else "",
        last_lookups=await _lookups(services, sourced),
    )
    return {
        "situation": situation,
        "today": now.date(),
        "model_problem": problem,
        "evidence_tokens": max(room - _SOURCE_TAG_TOKENS, status.window // 4),
        "steps_left": parameters.message_max_steps - 1,
        "remarks": [],
    }


def recent_turns(exchanges: Sequence[Exchange], tokens: int) -> list[Turn]:
    """The latest whole exchanges that fit.

    Dropping the oldest on every turn would change the prompt's start on every turn, and a local model would read it
    all again. So the start moves in strides, and stays put in between.
    """
    kept: list[Exchange] = []
    for exchange in reversed(exchanges):
        tokens -= sum(count_tokens(turn.text) for turn in _turns(exchange))
        if tokens < 0 and kept:
            break
        kept.insert(0, exchange)
    if len(kept) < len(exchanges) or len(kept) >= _STRIDE:
        strides = [exchange.answer.id // _STRIDE for exchange in kept[: len(kept) // 2 + 1]]
        start = next((index for index, (a, b) in enumerate(pairwise(strides), 1) if a != b), 0)
        kept = kept[start:]
    return [turn for exchange in kept for turn in _turns(exchange)]


def _turns(exchange: Exchange) -> tuple[Turn, Turn]:
    # An earlier answer's source numbers would be mistaken for this turn's.
    answer = _CITATION.sub("", exchange.answer.text) if exchange.answer.sources else exchange.answer.text
    return (
        Turn("user", shorten(exchange.question.text, MESSAGE_MAX_CHARS)),
        Turn("assistant", shorten(answer, MESSAGE_MAX_CHARS)),
    )


def _links(exchange: Exchange) -> list[str]:
    return urls_in(exchange.question.text) + [source.url for source in exchange.answer.sources]


def _last_sourced(exchanges: Sequence[Exchange]) -> Exchange | None:
    """A "thanks" in between does not end a subject."""
    return next((exchange for exchange in reversed(exchanges[-2:]) if exchange.answer.sources), None)


async def _lookups(services: Services, exchange: Exchange | None) -> list[Lookup]:
    if not exchange or not exchange.answer.run_id:
        return []
    return Trace.model_validate(await services.memory.runs.trace(exchange.answer.run_id)).lookups
