"""Drops what the owner has heard before, or does not want to hear."""

import asyncio
from collections.abc import Sequence

import numpy as np

from core.markup import uncited
from core.text import sentences, terms
from memory.indexes import vectors
from memory.indexes.vectors import Vectors
from memory.thoughts import Earlier
from nodes.history.likeness import topic_terms
from nodes.services import Services
from nodes.thinking.research import dislikes, shared_pages
from nodes.thinking.state import Ending, Seed, ThinkingState
from tools.web import normalise

_SAME_TEXT = 0.8
"""Share of a text's words. It catches a new title on old news where there is no embedder."""
_DISLIKED = 0.8
"""Cosine between a title and one dislike."""


async def reject_repeats(services: Services, state: ThinkingState) -> ThinkingState:
    seed, title, write_up = state["seed"], state["title"], state["write_up"]
    text, shared = uncited(write_up.text), await shared_pages(services, seed)
    if seed.kind != "asked" and (dislike := await _disliked(services, seed, title, text)):
        why = f"you dislike {dislike}"
    elif all(normalise(source.url) in shared for source in write_up.sources):  # A result may redirect to an old page.
        why = "you have had its pages already"
    elif seed.known and _share(set(terms(text)), set(terms(f"{seed.known} {seed.topic}"))) >= _SAME_TEXT:
        why = "it adds nothing to what I told you last time"
    elif earlier := await _repeated(services, seed.topic, title, text):
        why = f"it repeats thought {earlier.id}"
    else:
        return {}
    return {"ending": Ending(reason=f"I dropped “{title}”, because {why}.")}


def says_the_same(topic: str, title: str, text: str, earlier: Earlier, title_threshold: float) -> bool:
    """By words alone. Those of the seed are bound to recur, and count for nothing."""
    given = set(terms(f"{topic} {earlier.seed}"))
    ours, theirs = (set(terms(each)) - given for each in (title, earlier.title))
    if ours and theirs and not _figures_differ(ours, theirs):
        shorter, longer = sorted((ours, theirs), key=len)
        if ours == theirs or (len(ours & theirs) > 1 and _share(shorter, longer) >= title_threshold):
            return True
    ours, theirs = (set(terms(each)) - given for each in (text, uncited(earlier.text)))
    return not _figures_differ(ours, theirs) and _share(ours, theirs) >= _SAME_TEXT


def mentions(dislike: str, like: str, lines: Sequence[str]) -> bool:
    """Someone who dislikes coffee but likes iced coffee means the like."""
    needed = set(topic_terms(dislike))
    return not needed < set(topic_terms(like)) and any(needed <= set(topic_terms(line)) for line in lines)


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0


def _figures_differ(ours: set[str], theirs: set[str]) -> bool:
    """Version 4 is news to someone who has heard of version 3."""
    return all(any(term[0].isdigit() for term in own) for own in (ours - theirs, theirs - ours))


async def _disliked(services: Services, seed: Seed, title: str, text: str) -> str | None:
    topics, like = await dislikes(services), seed.topic if seed.kind == "like" else ""
    if named := next((each for each in topics if mentions(each, like, [seed.topic, title, *sentences(text)])), None):
        return named
    if not topics or (embedded := await services.embedder.embed([title.lower(), *topics])) is None:
        return None
    closeness = _closeness(services, embedded[0], embedded[1:])
    return topics[int(closeness.argmax())] if closeness.max() >= _DISLIKED else None


async def _repeated(services: Services, topic: str, title: str, text: str) -> Earlier | None:
    history, parameters = await services.memory.thoughts.history(), services.parameters
    same = (each for each in history if says_the_same(topic, title, text, each, parameters.thought_dedup_tcr_threshold))
    if found := await asyncio.to_thread(next, same, None):
        return found
    if not history or (own := await services.embedder.embed([f"{title}. {text}"])) is None:
        return None
    known = await services.indexes.read(lambda session: vectors.stored(session, "thoughts"))
    known = known if services.indexes.fits(own) else {}
    if missing := [each for each in history if each.id not in known]:
        if (embedded := await services.embedder.embed([f"{each.title}. {each.text}" for each in missing])) is None:
            return None
        known |= zip((each.id for each in missing), embedded, strict=True)
    closeness = _closeness(services, own[0], np.stack([known[each.id] for each in history]))
    return history[int(closeness.argmax())] if closeness.max() >= parameters.thought_dedup_embedding_threshold else None


def _closeness(services: Services, own: Vectors, others: Vectors) -> Vectors:
    """Cosines, stretched so that unrelated texts lie at 0. Some embedders would otherwise call everything a repeat."""
    unrelated = min(services.indexes.scale.unrelated, 0.99) if services.indexes.scale else 0
    return np.asarray((others @ own - unrelated) / (1 - unrelated), dtype=np.float32)
