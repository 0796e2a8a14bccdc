"""Lays a claim beside a page: which sentences speak of it, and how much of it they cover."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.text import stem, terms, words
from nodes.grounding.claims import Claim
from nodes.grounding.polarity import contradicts
from nodes.grounding.sources import Source
from nodes.grounding.vocabulary import OPPOSED

NEARBY = 0.4
"""What a word counts for when it stands beside a sentence, or in its heading, and not in it."""
_SENTENCES = 4
_QUOTE_LIMIT = 400


class Alignment:
    def __init__(self, claim: Claim, source: Source) -> None:
        self.claim, self.source = claim, source
        self.weights = {term: source.weight(term) for term in [*claim.terms, *claim.days]}
        self.relevance = self._sum(self.weights)

    def presence(self, term: str) -> NDArray[np.float64]:
        places = self.source.places(term)
        nearby = places[self.source.context].any(axis=1) | places[0]
        return np.where(places, 1.0, NEARBY * nearby)

    def _sum(self, weights: dict[str, float]) -> NDArray[np.float64]:
        total = np.zeros(len(self.source.sentences))
        for term, weight in weights.items():
            if self.source.forms(term):
                total += weight * self.presence(term)
        return total

    @cached_property
    def ranking(self) -> list[int]:
        """Sentences, best first. The question settles ties, which is all that a fragment such as "1889" has."""
        digits = {
            word: self.source.weight(word) / 2
            for word in words(self.claim.text)
            if word not in self.weights and word[0].isdigit()
        }
        asked = dict.fromkeys(terms(self.claim.given.text[-300:]), 0.01)
        order: list[int] = np.argsort(-self.relevance - self._sum(digits) - self._sum(asked), kind="stable").tolist()
        return order

    def coverage(self, wanted: dict[str, float]) -> tuple[float, list[int]]:
        """The weight of the terms that a few sentences cover between them, and those sentences."""
        left = {term: weight for term, weight in wanted.items() if self.source.forms(term)}
        covered = 0.0
        chosen: list[int] = []
        while left and len(chosen) < _SENTENCES:
            gains = sum(weight * self.source.places(term) for term, weight in left.items()) + self.relevance / 100
            best = int(np.argmax(gains))
            found = [term for term in left if self.source.places(term)[best]]
            if not found:
                break
            # Words picked up one by one, from all over a long page, are found by chance as often as not.
            worth = 1 if not chosen or len(found) > 1 or self._beside(best, chosen) else 0.5
            covered += worth * sum(left.pop(term) for term in found)
            chosen.append(best)
        return covered, chosen

    def _beside(self, index: int, chosen: list[int]) -> bool:
        return index == 0 or index in self.source.context[chosen]

    def contradiction(self) -> int | None:
        """The sentence that speaks most closely of a clause of the claim, if it says otherwise."""
        for clause in self.claim.clauses[:20]:
            wanted = self.claim.terms_in(clause.start, clause.end) + self.claim.days
            forms = {term: self._either_way(term) for term in wanted}
            total = sum(self.weights.get(term, 1) for term in forms if term not in self.claim.days)
            scored = [
                (
                    sum(
                        self.weights.get(term, 1)
                        * (2 * bool(forms[term] & other.keys) + bool(forms[term] & sentence.keys))
                        for term in forms
                    )
                    / 3,
                    index,
                    other,
                )
                for index in self.ranking[:12]
                if not (sentence := self.source.sentences[index]).text.endswith("?")
                # Parting a sentence into clauses is slow, and one with few of the words cannot come closest.
                if sentence.header or sum(self.weights.get(t, 1) for t in forms if forms[t] & sentence.keys) > total / 3
                for other in sentence.clauses
            ]
            best = max((score for score, _, _ in scored), default=0)
            if best <= total / 2 or (len(forms) < 2 and len(self.claim.terms) > 3):
                continue
            closest = [(index, other) for score, index, other in scored if score >= 0.9 * best]
            verdicts = [(index, contradicts(clause.text, other.text), other) for index, other in closest]
            against = [index for index, differs, _ in verdicts if differs]
            # "Open daily, except Mondays" covers Monday twice, and the clause that names the day has the last word.
            named = [
                differs for _, differs, other in verdicts if "daily" not in other.keys and "every" not in other.keys
            ]
            if against and all(named):
                return against[0]
        return None

    def _either_way(self, term: str) -> frozenset[str]:
        return self.source.forms(term).union(*map(self.source.spellings, OPPOSED.get(stem(term), ())))

    def quote(self, index: int) -> str:
        """The sentence or, if it is long, the stretch of it that has most of the claim's words."""
        text = self.source.sentences[index].text
        if len(text) <= _QUOTE_LIMIT:
            return text
        starts = [0, *(text.find(" ", start, start + 30) + 1 or start for start in range(50, len(text) - 300, 50))]
        best = max(
            (text[start : start + _QUOTE_LIMIT] for start in starts),
            key=lambda part: len(self.claim.keys.intersection(words(part))),
        )
        return best if text.endswith(best) else best.rpartition(" ")[0] or best
