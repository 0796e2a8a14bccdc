"""The gate, the shortlist and its scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.models import Embedder
from core.text import terms
from nodes.history.likeness import paraphrases
from nodes.notify.outlook import take_stock, the_moment
from nodes.notify.rotation import topic_of
from nodes.notify.state import NotifyState
from nodes.notify.vetting import DISLIKED
from nodes.services import Services

_VETO_COSINE = 0.8
_RECENT_MESSAGES = 20
_LIKES = 50
_LEAST_NOVELTY = 0.1
_COMPARED_CHARS = 2000


async def gate(services: Services, state: NotifyState) -> NotifyState:
    heard = await services.memory.notices.last_incoming()
    hold = (await the_moment(services)).hold
    return {"heard": heard, "report": f"Nothing was sent: {hold}." if hold else ""}


async def shortlist(services: Services, state: NotifyState) -> NotifyState:
    stock = await take_stock(services)
    titles = [thought.title.lower() for thought in stock.fit]
    reworded = await paraphrases(services.embedder, _VETO_COSINE, titles, stock.dislikes)
    flawed = stock.flawed | {thought.id: DISLIKED for thought, found in zip(stock.fit, reworded, strict=True) if found}
    await services.memory.notices.withdraw(flawed)
    fit = [thought for thought in stock.fit if thought.id not in flawed]
    listed = stock.rotation.shortlist(fit, services.parameters.notify_candidates)
    return {"candidates": [thought.id for thought in listed], "dropped": list(flawed.values())}


async def score(services: Services, state: NotifyState) -> NotifyState:
    memory, stock = services.memory, await take_stock(services)
    thoughts = stock.among(state["candidates"])
    said = [exchange.answer.text for exchange in await memory.messages.exchanges(_RECENT_MESSAGES, private=False)]
    likes = await memory.preferences.listed(
        "like", min_mentions=services.parameters.preference_mention_threshold, limit=_LIKES
    )
    echoes = await closeness(services.embedder, [f"{each.title}\n{each.text}" for each in thoughts], said)
    # The closest like, and no mean over all of them, which would hover near zero for every thought.
    affinities = await closeness(services.embedder, [each.title for each in thoughts], [like.topic for like in likes])

    scores, repeats = {}, {}
    for thought, echo, affinity in zip(thoughts, echoes, affinities, strict=True):
        topic = topic_of(thought)
        alignment = (2 * stock.rotation.interest(topic) + (1 if thought.preference_id else affinity)) / 3
        if 1 - echo < _LEAST_NOVELTY:
            repeats[thought.id] = "I have said much the same lately"
        else:
            scores[thought.id] = round((1 - echo + alignment + stock.rotation.waited(topic)) / 3, 3)
    await memory.notices.withdraw(repeats)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return {
        "candidates": ranked,
        "cleared": False,
        "scores": [scores[thought_id] for thought_id in ranked],
        "dropped": [*state["dropped"], *repeats.values()],
    }


async def closeness(embedder: Embedder | None, texts: Sequence[str], others: Sequence[str]) -> list[float]:
    """For each text, from 0 to 1, how close the closest of the others is: in words, and in meaning where possible."""
    if not texts or not others:
        return [0.0] * len(texts)
    cosines = _word_cosines(texts, others)
    if embedder and (vectors := await embedder.embed([*texts, *others])) is not None:
        cosines = (cosines + vectors[: len(texts)] @ vectors[len(texts) :].T) / 2
    return [float(best) for best in cosines.max(axis=1).clip(0, 1)]


def _word_cosines(texts: Sequence[str], others: Sequence[str]) -> NDArray[np.float64]:
    ours, theirs = ([set(terms(text[:_COMPARED_CHARS])) for text in side] for side in (texts, others))
    return np.array([[len(one & other) / (len(one) * len(other) or 1) ** 0.5 for other in theirs] for one in ours])
