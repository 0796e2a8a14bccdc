"""The part of the conversation that the model sees.

A local model reads a prompt again from the first token that changed. So history grows at its end and keeps its start
until it is full, and is then cut at once, to what costs no more to read again than one long answer.
"""

from collections.abc import Sequence

from core.markup import uncited
from core.messages import Message
from core.models import Turn, count_tokens
from core.text import shorten
from memory.messages import Exchange
from nodes.services import Services
from nodes.state import Trace

HISTORY_SHARE = 0.25
"""Of the model's window."""
KEPT_SHARE = 0.4
"""Of history's tokens, when it is cut. Of its exchanges, half may stay."""
MESSAGE_MAX_CHARS = 2000
_UNASKED = 2


async def conversation(services: Services, window: int, *, private: bool) -> tuple[list[Exchange], list[Exchange]]:
    """The latest exchanges, and those of them that the model sees."""
    most = -(-services.parameters.message_context_limit // 2)
    exchanges = await services.memory.messages.exchanges(most + 1, private=private)
    last_run = next((each.answer.run_id for each in reversed(exchanges) if each.question), None)
    start = Trace.model_validate(await services.memory.runs.trace(last_run)).history_from if last_run else None
    return exchanges, recent(exchanges, start, most, int(window * HISTORY_SHARE))


def recent(exchanges: Sequence[Exchange], start: int | None, most: int, tokens: int) -> list[Exchange]:
    """From the answer with the id `start` on, while that fits. The last exchange stays, however long it is."""
    exchanges = exchanges[next((n for n, each in enumerate(exchanges) if each.answer.id == start), 0) :]
    # Of what she said unasked, only the latest may still be taken up. A day of it would crowd out the conversation.
    kept = [each for each in exchanges[:-_UNASKED] if each.question] + list(exchanges[-_UNASKED:])
    costs = [sum(count_tokens(as_turn(message).text) for message in each.messages) for each in kept]
    if len(exchanges) <= most and sum(costs) <= tokens:
        return kept
    half = range(1, min(-(-most // 2), len(kept)) + 1)
    return kept[-max((count for count in half if sum(costs[-count:]) <= tokens * KEPT_SHARE), default=1) :]


def alternating(messages: Sequence[Message]) -> list[Turn]:
    """Many chat templates refuse a turn of hers that follows none of the owner's."""
    turns: list[Turn] = []
    for message in messages:
        if message.role == "assistant" and (not turns or turns[-1].role == "assistant"):
            turns.append(Turn("user", "…"))
        turns.append(as_turn(message))
    return turns


def as_turn(message: Message) -> Turn:
    # An earlier answer's source numbers would be mistaken for this turn's.
    text = uncited(message.text) if message.sources else message.text
    return Turn(message.role, shorten(text, MESSAGE_MAX_CHARS))
