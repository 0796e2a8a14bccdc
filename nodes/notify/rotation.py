"""Whose turn it is. A topic rests after each message, and the less it is liked, the longer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from memory.schema import SeedKind, ThoughtRow
from nodes.thinking.interest import weight

SHORTEST_REST = timedelta(hours=20)
"""Under a day, or a favourite would come a little later each day until it fell into the night."""
LONGEST_REST = timedelta(days=12)
BETWEEN_LONG_SHOTS = timedelta(hours=36)
_LONG_SHOT = 0.25

Topic = int | SeedKind
"""A like's id. The other thoughts form one topic for each kind of seed."""


def topic_of(thought: ThoughtRow) -> Topic:
    return thought.preference_id or thought.seed_kind


def _rests_from(thought: ThoughtRow) -> datetime | None:
    """A thumbs-up on a thought that was never sent asks for more, so it starts no rest."""
    return thought.shared or (thought.read if thought.valence == "dislike" else None)


@dataclass(frozen=True)
class _Record:
    weight: float
    last: datetime
    disliked: bool


class Rotation:
    def __init__(self, shared_oldest_first: Sequence[ThoughtRow], now: datetime) -> None:
        by_topic = defaultdict(list)
        for thought in shared_oldest_first:
            by_topic[topic_of(thought)].append(thought)
        self._now = now
        self._records: dict[Topic, _Record] = {
            topic: _Record(
                weight([each.valence for each in told if each.valence or not each.read]),
                max(filter(None, map(_rests_from, told)), default=now - LONGEST_REST),
                told[-1].valence == "dislike",
            )
            for topic, told in by_topic.items()
            if topic not in ("asked", "like")  # What the owner asked for, and likes that are gone.
        }
        self._best = max([1.0, *(record.weight for record in self._records.values())])

    def interest(self, topic: Topic) -> float:
        """Up to 1, which the favourite has."""
        return (self._records[topic].weight if topic in self._records else 1) / self._best

    def waited(self, topic: Topic) -> float:
        """From 0, for a topic just told of, to 1."""
        return min((self._now - self._records[topic].last) / LONGEST_REST, 1) if topic in self._records else 1

    def rests(self, topic: Topic) -> bool:
        if topic not in self._records:
            return False
        if self._now - self._records[topic].last < min(SHORTEST_REST / self.interest(topic), LONGEST_REST):
            return True
        # Many little-liked topics, each in its turn, would still fill the day.
        return self._is_long_shot(topic) and any(
            self._is_long_shot(other) and self._now - record.last < BETWEEN_LONG_SHOTS
            for other, record in self._records.items()
        )

    def shortlist(self, newest_first: Sequence[ThoughtRow], limit: int) -> list[ThoughtRow]:
        """The newest thought of each rested topic, with the longest unheard first."""
        newest: dict[Topic, ThoughtRow] = {}
        for thought in newest_first:
            newest.setdefault(topic_of(thought), thought)
        rested = sorted((topic for topic in newest if not self.rests(topic)), key=self.waited, reverse=True)
        return [newest[topic] for topic in rested[:limit]]

    def _is_long_shot(self, topic: Topic) -> bool:
        return self._records[topic].disliked or self.interest(topic) < _LONG_SHOT
