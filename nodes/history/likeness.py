"""Whether two topics are one: by their words first, and by embeddings where there are any."""

import asyncio
import re
from collections.abc import Sequence

import numpy as np

from core.models import Embedder
from core.parameters import Parameters
from core.text import fold, stem, words
from memory.schema import PreferenceRow, Valence
from nodes.grounding.dates import MONTHS, WEEKDAYS
from nodes.grounding.languages import listed
from nodes.grounding.polarity import NEGATIONS
from nodes.history.statements import with_signs_spelt

_LEAD_IN = re.compile(r"^(?:(?:drinking|eating|playing|watching|listening to|a|an|some|my) (?=\w))+")
_NEIGHBOURS = (("coffee", "tea"), ("cats", "dogs"), ("jazz", "blues"), ("skiing", "snowboarding"), ("Spain", "Italy"))
"""Related, and not the same. Some embedders put all texts close together, and these pairs show how close."""
_EXACT = NEGATIONS.union(WEEKDAYS, MONTHS, listed("one two three four five six seven eight nine ten eleven twelve"))
"""To an embedder, Monday is all but Tuesday."""
_MARGIN = 0.02
_CANDIDATES = 5


def topic_words(topic: str) -> list[str]:
    """Stop words count here, or vitamin A would be vitamin D."""
    text = with_signs_spelt(fold(topic))
    return [word for word in words(_LEAD_IN.sub("", text)) if word not in ("the", "and")] or [text]


def topic_terms(topic: str) -> list[str]:
    return [stem(word) for word in topic_words(topic)]


def containment(first: Sequence[str], second: Sequence[str]) -> float:
    """The shorter topic's share of the longer, if it lies within it and both end in the same thing.

    So "custom mechanical keyboards" are mechanical keyboards, but "coffee grinders" are not coffee.
    """
    shorter, longer = sorted((set(first), set(second)), key=len)
    if shorter == longer:
        return 1
    narrows = shorter < longer and first[-1] == second[-1] and NEGATIONS.isdisjoint(longer - shorter)
    return len(shorter) / len(longer) if narrows else 0


async def paraphrases(
    embedder: Embedder, threshold: float, texts: Sequence[str], others: Sequence[str]
) -> list[list[int]]:
    """For each text, the places of the others that say the same in other words. None do without embeddings."""
    found: list[list[int]] = [[] for _ in texts]
    distinct = list(dict.fromkeys([*texts, *others, *(word for pair in _NEIGHBOURS for word in pair)]))
    if not texts or not others or (vectors := await embedder.embed(distinct)) is None:
        return found
    vector = dict(zip(distinct, vectors, strict=True))
    floor = max(threshold, *(float(vector[one] @ vector[other]) + _MARGIN for one, other in _NEIGHBOURS))

    def close_pairs() -> list[tuple[int, int, tuple[str, str]]]:
        matrix, pairs = np.array([vector[other] for other in others]), []
        for index, text in enumerate(texts):
            cosines = matrix @ vector[text]
            for place in np.argsort(-cosines)[:_CANDIDATES]:
                if cosines[place] >= floor and (difference := _difference(text, others[place])):
                    pairs.append((index, int(place), difference))
        return pairs

    pairs = await asyncio.to_thread(close_pairs)
    # Shared words make "dark roast coffee" close to "light roast coffee", so what differs must be close too.
    if pairs and (rests := await embedder.embed([rest for *_, both in pairs for rest in both])) is not None:
        for (index, place, _), one, other in zip(pairs, rests[::2], rests[1::2], strict=True):
            if one @ other >= floor:
                found[index].append(place)
    return found


def _difference(first: str, second: str) -> tuple[str, str] | None:
    """The words that each has alone. None where words settle the matter: one is narrower, or a figure differs."""
    ours, theirs = topic_words(first), topic_words(second)
    shared = set(map(stem, ours)) & set(map(stem, theirs))
    ours, theirs = ([word for word in side if stem(word) not in shared] for side in (ours, theirs))
    decisive = any(word in _EXACT or len(word) < 2 or not word.isalpha() for word in ours + theirs)
    return (" ".join(ours), " ".join(theirs)) if ours and theirs and not decisive else None


async def same_topics(
    embedder: Embedder,
    parameters: Parameters,
    topics: Sequence[tuple[str, Valence]],
    known: Sequence[PreferenceRow],
) -> list[list[PreferenceRow]]:
    """For each topic, the known preferences on it, closest first."""
    reworded = await paraphrases(
        embedder,
        parameters.preference_dedup_embedding_threshold,
        [topic for topic, _ in topics],
        [row.topic for row in known],
    )
    return await asyncio.to_thread(_matches, topics, known, reworded, parameters.preference_dedup_tcr_threshold)


def _matches(
    topics: Sequence[tuple[str, Valence]], known: Sequence[PreferenceRow], reworded: list[list[int]], threshold: float
) -> list[list[PreferenceRow]]:
    known_terms = [topic_terms(row.topic) for row in known]
    found = []
    for (topic, valence), places in zip(topics, reworded, strict=True):
        terms, shares = topic_terms(topic), {}
        for place, row in enumerate(known):
            # To dislike one kind of a thing is no change of heart about the thing.
            needed = threshold if row.valence == valence else 1
            if (share := containment(terms, known_terms[place])) >= needed:
                shares[place] = share
        closest = sorted(shares, key=shares.__getitem__, reverse=True)
        found.append([known[place] for place in dict.fromkeys(closest + places)])
    return found
