"""Whose turn it is. There is no chance in this: the same history always gives the same seed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from core.parameters import Parameters
from memory.schema import SeedingRow, SeedKind, Valence
from memory.thoughts import Earlier
from nodes.thinking.interest import weight
from nodes.thinking.state import Seed

STALE_AFTER = timedelta(days=7)
_IGNORED_AFTER = timedelta(hours=6)
_DAY = timedelta(days=1)
_LONGEST_REST = timedelta(days=14)
_BARREN_REST = timedelta(hours=2)
_RUNS_COUNTED = 99

Topic = int | SeedKind
"""A like's id. Follow-ups, private matters and free thoughts each count as one topic."""


def topic_of(kind: SeedKind, preference_id: int | None) -> Topic:
    return preference_id or kind


def is_stale(thought: Earlier, now: datetime) -> bool:
    return thought.waiting and now - thought.time > STALE_AFTER


@dataclass
class _Standing:
    verdicts: list[Valence | None] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)
    last_active: datetime | None = None
    runs_ago: float = math.inf
    barren: int = 0
    """Tries in a row that gave no thought."""

    @property
    def weight(self) -> float:
        return weight(self.verdicts)

    def touch(self, time: datetime) -> None:
        self.last_active = max(self.last_active or time, time)


class Rotation:
    def __init__(
        self, thoughts: Sequence[Earlier], tries: Sequence[SeedingRow], now: datetime, parameters: Parameters
    ) -> None:
        self._now, self._parameters = now, parameters
        self._kinds = [row.kind for row in tries if row.kind != "asked"][-_RUNS_COUNTED:]
        self._topics: dict[Topic, _Standing] = defaultdict(_Standing)
        for thought in sorted(thoughts, key=lambda thought: thought.shared or thought.time):
            standing = self._topics[topic_of(thought.seed_kind, thought.preference_id)]
            standing.touch(thought.shared or thought.time)
            ignored = thought.shared and not thought.read and now - thought.shared >= _IGNORED_AFTER
            if thought.valence or ignored:
                standing.verdicts.append(thought.valence)
            if thought.waiting and not is_stale(thought, now):
                standing.waiting.append(thought.id)
        for place, row in enumerate(tries):
            standing = self._topics[topic_of(row.kind, row.preference_id)]
            standing.touch(row.time)
            standing.runs_ago = len(tries) - place
            # One question that led nowhere says nothing about the next.
            standing.barren = standing.barren + 1 if row.outcome == "nothing" and not row.message_id else 0
        self._best = max([1.0, *(standing.weight for standing in self._topics.values())])

    @property
    def is_full(self) -> bool:
        waiting = sum(len(standing.waiting) for standing in self._topics.values())
        return waiting >= self._parameters.max_unnotified_thoughts

    def next(self, seeds: Sequence[Seed], free: Seed | None) -> Seed | None:
        """The seed that has waited longest, each run of waiting counted at its weight."""
        ready = [seed for seed in seeds if self._is_ready(self._of(seed))]
        if self.is_full:
            return self._displacing(ready)
        share = self._parameters.free_thinking_probability
        if free and self._is_ready(self._of(free)) and self._kinds.count("free") + 1 <= share * (len(self._kinds) + 1):
            return free
        return max(ready, key=self._claim, default=None)

    def _of(self, seed: Seed) -> _Standing:
        return self._topics[topic_of(seed.kind, seed.preference_id)]

    def _claim(self, seed: Seed) -> float:
        standing = self._of(seed)
        return standing.runs_ago * standing.weight

    def _is_ready(self, standing: _Standing) -> bool:
        """A topic in little favour rests, the longer the better others do. So does one that keeps yielding nothing."""
        favoured = standing.weight >= 1
        if len(standing.waiting) >= (2 if favoured else 1):
            return False
        rest = timedelta(0) if favoured else _DAY * self._best / standing.weight
        if standing.barren > 1:
            rest = max(rest, _BARREN_REST * 2 ** min(standing.barren - 2, 8))
        last = standing.last_active
        return last is None or not timedelta(0) <= self._now - last < min(rest, _LONGEST_REST)

    def _displacing(self, ready: Sequence[Seed]) -> Seed | None:
        """A topic that earned thumbs up may take the place of a thought on one that did not."""
        liked = [seed for seed in ready if self._of(seed).weight > 1]
        lesser = [standing for standing in self._topics.values() if standing.waiting and standing.weight <= 1]
        if not liked or not lesser:
            return None
        least = min(lesser, key=lambda standing: standing.weight)
        return max(liked, key=self._claim).but(displaces=least.waiting[0])
