"""What speaks for each candidate message. A message's score is the weighted sum of these signals."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from core.parameters import Parameters
from core.text import terms
from memory.indexes.scale import RELATED, Scale
from memory.indexes.vectors import Vectors, unpacked
from memory.recall.candidates import TOLD_WITHIN, Candidate, Pool
from memory.recall.periods import Period
from memory.recall.query import Query

Values = NDArray[np.float64]

_SITTING = timedelta(minutes=30)
_USUAL_TERMS = 20
_TIME_TERMS = frozenset(
    terms(
        """yesterday today tonight tomorrow ago last next recently week weekend month year since
        monday tuesday wednesday thursday friday saturday sunday"""
    )
)
_QUESTION = re.compile(r"\?\W{0,9}$")


@dataclass(frozen=True)
class Meaning:
    """The query's vector, and the scale on which its cosines are read."""

    vector: Vectors
    scale: Scale

    def closeness(self, blobs: Sequence[bytes | None]) -> Values:
        """Not a number where there is no vector yet."""
        held = [index for index, blob in enumerate(blobs) if blob and len(blob) == 2 * len(self.vector)]
        values = np.full(len(blobs), np.nan)
        if held:
            values[held] = self.scale.closeness(unpacked([blobs[index] or b"" for index in held]) @ self.vector)
        return values


@dataclass(frozen=True)
class Signals:
    named: dict[str, Values]
    support: Values
    """How well each message alone bears out the query, whatever the others are like."""


def weights(parameters: Parameters) -> dict[str, float]:
    meaning, words = parameters.recall_meaning_weight, parameters.recall_words_weight
    context = parameters.recall_context_weight
    return {
        "meaning": meaning,
        "centrality": -meaning * parameters.recall_centrality_penalty,
        "words": words,
        "words new to the sitting": words,
        "meaning before": context * 2,
        "meaning after": context,
        "words in the exchange": context * 4,
        "meaning in the sitting": context * 3,
        "words in the sitting": context,
        "speaker": 2.5,
        "period": parameters.recall_period_weight,
        "says when": 2,
        "length": 0.25,
        "question": -0.5,
        "follows a question": 0.5,
        "opens a sitting": 1.25,
    }


def term_counts(held: Sequence[str], wanted: Sequence[str]) -> Values:
    """A row for each text's terms, a column for each wanted term."""
    spaced, padded = [f" {term} " for term in wanted], (f" {text} " for text in held)
    counts = [[text.count(term) for term in spaced] for text in padded]
    return np.array(counts, dtype=np.float64).reshape(len(held), len(wanted))


def shares(rarity: Mapping[str, float], wanted: Sequence[str]) -> Values:
    """What part of the query each term is, counting only those in `wanted`."""
    values = np.array([max(value, 0.1) * (term in wanted) for term, value in rarity.items()], dtype=np.float64)
    return values / (values.sum() or 1)


def support(coverage: Values, closeness: Values) -> Values:
    """Words and meaning vouch for each other. Words alone have to do where there is no vector."""
    return np.where(np.isnan(closeness), 0.9 * coverage ** (2 / 3), 0.4 * coverage + 0.6 * closeness / RELATED)


def measure(query: Query, pool: Pool, meaning: Meaning | None) -> Signals:
    found = pool.candidates
    counts = term_counts([one.terms for one in found], query.terms)
    lengths = np.array([one.terms.count(" ") + 1 for one in found])
    share = shares(pool.rarity, query.terms)
    words = _saturated(counts, 0.5 + 0.5 * lengths[:, None] / _USUAL_TERMS) @ share
    closeness = meaning.closeness([one.vector for one in found]) if meaning else np.full(len(found), np.nan)
    # Until a message has its vector, its words stand in for its meaning.
    close = np.where(np.isnan(closeness), RELATED * words, closeness)
    before, after = _links(found)
    held, sitting = counts > 0, _sittings(found)
    asks = np.array([bool(_QUESTION.search(one.text[-10:])) for one in found], dtype=np.float64)
    in_sitting = np.zeros_like(counts)
    np.add.at(in_sitting, sitting, counts)
    earlier = np.cumsum(counts, axis=0) - counts
    closest = np.zeros_like(close)
    np.maximum.at(closest, sitting, close)
    named = {
        "meaning": close,
        "centrality": _centrality(pool, meaning),
        "words": words,
        "words new to the sitting": (held & (earlier == earlier[sitting])) @ share,
        "meaning before": _beside(close, before),
        "meaning after": _beside(close, after),
        "words in the exchange": (counts + _beside(counts, before) + _beside(counts, after) > 0) @ share,
        "meaning in the sitting": closest[sitting],
        "words in the sitting": _saturated(in_sitting[sitting], 1.0) @ share,
        # The first to be named is most often the one whom the question is about.
        "speaker": [((one.speaker in query.speakers) + (one.speaker in query.speakers[:1])) / 2 for one in found],
        "period": [_timeliness(one, pool.period) for one in found],
        "says when": [query.asks_when and not _TIME_TERMS.isdisjoint(one.terms.split()) for one in found],
        "length": np.log(np.minimum(lengths, 2 * _USUAL_TERMS) / _USUAL_TERMS),
        "question": asks,
        "follows a question": np.append(asks, 0)[before],
        "opens a sitting": [one.pause > _SITTING for one in found],
    }
    return Signals(
        {name: np.asarray(values, dtype=np.float64) for name, values in named.items()},
        support(held @ shares(pool.rarity, query.topic), closeness),
    )


def _saturated(counts: Values, damping: Values | float) -> Values:
    """BM25's curve: a term's second use says less than its first."""
    return 2 * counts / (counts + damping)


def _centrality(pool: Pool, meaning: Meaning | None) -> Values:
    """Mean closeness to every other message. Greetings score high, and would otherwise match everything."""
    if meaning is None or pool.vector_count < 2 or len(pool.vector_sum) != len(meaning.vector):
        return np.zeros(len(pool.candidates))
    others = pool.vector_count - 1
    to_all = Meaning((pool.vector_sum / others).astype(np.float32), meaning.scale)
    to_itself = meaning.scale.closeness(np.array([1 / others, 0], dtype=np.float32))
    values = to_all.closeness([one.vector for one in pool.candidates]) - float(to_itself[0] - to_itself[1])
    return np.nan_to_num(values)


def _links(found: Sequence[Candidate]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The place of each one's neighbour before and after, or -1."""
    places: dict[int | None, int] = {one.id: place for place, one in enumerate(found)}
    return (
        np.array([places.get(one.before, -1) for one in found], dtype=np.intp),
        np.array([places.get(one.after, -1) for one in found], dtype=np.intp),
    )


def _beside(values: Values, links: NDArray[np.intp]) -> Values:
    """The neighbour's value, and half that of the one beyond."""
    nobody = np.zeros((1, *values.shape[1:]))
    near: Values = np.concatenate([values, nobody])[links]
    beyond: Values = np.concatenate([near, nobody])[links]
    return near + beyond / 2


def _sittings(found: Sequence[Candidate]) -> NDArray[np.intp]:
    """The place of the first candidate in each one's sitting."""
    times = np.array([one.time.timestamp() for one in found])
    opens = np.diff(times, prepend=-np.inf) > _SITTING.total_seconds()
    return np.maximum.accumulate(np.where(opens, np.arange(len(found)), 0))


def _timeliness(one: Candidate, period: Period | None) -> float:
    if period is None or not period.start <= one.time < period.end + TOLD_WITHIN:
        return 0
    return 1 if one.time in period else 0.6
