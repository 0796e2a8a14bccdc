"""Ranks the candidate messages, keeps silent if none bears the query out, and fills the budget."""

from dataclasses import dataclass

import numpy as np

from core.parameters import Parameters
from core.text import fold, sentences, shorten, terms
from memory.recall import signals
from memory.recall.candidates import Candidate, Pool
from memory.recall.query import Query, only_asks_back
from memory.recall.results import Explanation, RecalledMessage, Weighed

_PERSONAL_SHARE = 2 / 3
"""Of the floor. A question about one's own affairs is expected to have its answer here."""
_CHATTY_SHARE = 1.5
_SHORTEST_EXCERPT = 200
_LONGEST_EXCERPT = 1000
_LONGEST_UNBUDGETED = 2000


@dataclass(frozen=True)
class Owner:
    """Whose messages alone may come back."""

    name: str | None

    def said(self, one: Candidate) -> bool:
        names = fold(self.name or "").split()
        return one.role == "user" and (not one.speaker or fold(one.speaker).split() in (names, names[:1]))


def floor_for(query: Query, parameters: Parameters) -> float:
    return parameters.recall_support_floor * (
        _PERSONAL_SHARE if query.personal else _CHATTY_SHARE if query.chatty else 1
    )


class Ranking:
    def __init__(
        self, query: Query, pool: Pool, meaning: signals.Meaning | None, parameters: Parameters, owner: Owner | None
    ) -> None:
        self._query, self._pool, self._parameters, self._owner = query, pool, parameters, owner
        self._signals = signals.measure(query, pool, meaning)
        self._weights = signals.weights(parameters)
        self._scores = np.sum([self._weights[name] * values for name, values in self._signals.named.items()], axis=0)
        self._order = [int(place) for place in np.argsort(self._scores, kind="stable")[::-1]]
        self._eligible = [place for place in self._order if self._may_come_back(pool.candidates[place])]
        # Having asked before is no sign that the answer is here.
        by_support = sorted(self._eligible, key=lambda place: -self._signals.support[place])
        telling = (place for place in by_support if not only_asks_back(pool.candidates[place].text))
        self._support = next((float(self._signals.support[place]) for place in telling), 0.0)
        self._floor = floor_for(query, parameters)
        self._opened = not query.small_talk and (
            bool(query.sweeping and (pool.period or query.speakers)) or self._support >= self._floor
        )

    def chosen(self, budget: int | None) -> list[RecalledMessage]:
        chosen: list[RecalledMessage] = []
        seen, room = set(), budget
        for place in self._relevant():
            one = self._pool.candidates[place]
            if (said := (one.speaker, one.role, one.text.strip().lower())) in seen:
                continue
            seen.add(said)
            limit = _LONGEST_UNBUDGETED if room is None else room
            if len(one.text) > limit:
                if limit < (_SHORTEST_EXCERPT if chosen else 1):
                    continue
                limit = min(limit, _LONGEST_EXCERPT)
            chosen.append(self._message(place, _excerpt(one.text, self._pool.rarity, limit)))
            if room is not None:
                room -= len(chosen[-1].text)
            elif len(chosen) == self._parameters.related_messages_limit:
                break
        return chosen

    def explained(self, budget: int | None) -> Explanation:
        chosen, period = {message.id for message in self.chosen(budget)}, self._pool.period
        return Explanation(
            terms=list(self._query.terms),
            speakers=list(self._query.speakers),
            period=(period.start, period.end) if period else None,
            weights=self._weights,
            support=self._support,
            floor=self._floor,
            opened=self._opened,
            candidates=[
                Weighed(
                    message=self._message(place, self._pool.candidates[place].text),
                    signals={name: values[place] for name, values in self._signals.named.items()},
                    support=self._signals.support[place],
                    recalled=self._pool.candidates[place].id in chosen,
                )
                for place in self._order
            ],
        )

    def _may_come_back(self, one: Candidate) -> bool:
        if self._query.sweeping and self._pool.period and one.time not in self._pool.period:
            return False
        return self._owner is None or (self._owner.said(one) and not only_asks_back(one.text))

    def _relevant(self) -> list[int]:
        """Those that have some support of their own, and their neighbours."""
        if not self._opened:
            return []
        if self._query.sweeping:
            return self._eligible
        found, support = self._pool.candidates, self._signals.support
        if self._owner:
            return [place for place in self._eligible if support[place] >= max(self._floor, self._support / 2)]
        supported = [found[place] for place in self._eligible if support[place] >= self._floor / 2]
        near = {id for one in supported for id in (one.before, one.id, one.after)}
        return [place for place in self._eligible if found[place].id in near]

    def _message(self, place: int, text: str) -> RecalledMessage:
        one = self._pool.candidates[place]
        return RecalledMessage(
            id=one.id,
            external_id=one.external_id,
            time=one.time,
            speaker=one.speaker or ("owner" if one.role == "user" else "penny"),
            role=one.role,
            text=text,
            score=self._scores[place],
        )


def _excerpt(text: str, rarity: dict[str, float], limit: int) -> str:
    """The text from its most relevant sentence on, as far as it fits."""
    if len(text) <= limit:
        return text
    step = max(limit // 2, 40)
    parts = [part for sentence in sentences(text) for part in _pieces(sentence, step)]
    best = max(parts, key=lambda part: sum(rarity.get(term, 0) for term in set(terms(part))), default="")
    start = max(text.find(best), 0)
    return shorten(f"…{text[start:]}" if start else text, limit)


def _pieces(sentence: str, size: int) -> list[str]:
    pieces, start = [], 0
    while start < len(sentence):
        end = start + size
        if end < len(sentence) and (space := sentence.rfind(" ", start, end)) > start:
            end = space + 1
        pieces.append(sentence[start:end])
        start = end
    return pieces
