"""Finds a claim's figure on the page, in a place where it describes the same thing."""

from dataclasses import dataclass, replace
from functools import cached_property

from core.text import stem
from nodes.grounding.agreement import agrees, same_kind, same_noun
from nodes.grounding.alignment import NEARBY, Alignment
from nodes.grounding.dates import MONTHS, When, day_key
from nodes.grounding.figures import Figure
from nodes.grounding.sources import Clause
from nodes.grounding.units import CURRENCIES
from nodes.grounding.vocabulary import ALIKE

_SEARCHED = 60
_RIVALS = 6
_OTHER_CLAUSE = 0.6
_MARGIN = 0.1
"""The share of the claim's words by which a rival has to lead. More is asked of one that is unlike, or elsewhere."""


@dataclass(frozen=True)
class Spot:
    """A figure on the page, and the number of its sentence."""

    index: int
    figure: Figure


class Anchoring:
    def __init__(self, alignment: Alignment, *, translated: bool) -> None:
        self.alignment, self.claim, self.source = alignment, alignment.claim, alignment.source
        self.translated = translated
        self._closeness: dict[Spot, dict[str, float]] = {}

    @cached_property
    def spots(self) -> list[Spot]:
        """The figures of the sentences that have most to do with the claim, best first."""
        # A translated claim has no words by which to find its sentence.
        indexes = dict.fromkeys(
            [*self.alignment.ranking[: _SEARCHED * (10 if self.translated else 1)], *self.source.datelines]
        )
        return [Spot(index, figure) for index in indexes for figure in self.source.sentences[index].figures][:2000]

    def find(self, said: Figure) -> Spot | str:
        """Where the page gives the figure, or else what is wrong with it."""
        found = [spot for spot in self.spots if agrees(said, spot.figure) and self._year_holds(said, spot)][:20]
        if not found and (year := self._year_of_named_month(said)):
            return self.find(replace(said, when=(When(year),)))
        if not found:
            return f"the source does not give the {'date' if said.when and not said.values else 'figure'} {said.text}"
        if self.translated and not self.claim.days:
            return found[0]
        clause = self.claim.clause_at(said.start)
        near = {*self.claim.terms_in(clause.start, clause.end), *self.claim.days}
        ignored = {*map(day_key, said.when), *(self._other_labels(said) - near)}
        if said.unit in CURRENCIES.values():
            ignored |= ALIKE["cost"]  # These go with any price, and so label none.
        weights = {
            term: weight * (1 if term in near else 0.5)
            for term, weight in self.alignment.weights.items()
            if ignored.isdisjoint((term, stem(term))) and self.source.forms(term)
        }
        rivals = self._rivals(said)
        if said.unit and any(rival.index == self.alignment.ranking[0] for rival in rivals):
            found = [spot for spot in found if self._may_be_an_amount(spot)]
        # The same word beside both figures is the surest sign that they describe the same thing.
        echoed = [spot for spot in found if self._echoes(said, spot)]
        if echoed or not any(self._echoes(said, rival) for rival in rivals):
            for spot in sorted(found, key=lambda spot: -self._tie(spot, weights)):
                against = [rival for rival in rivals if spot not in echoed or self._echoes(said, rival)]
                belongs = spot in echoed or self._belongs(said, spot, weights)
                if belongs and not any(self._beats(said, rival, spot, weights) for rival in against):
                    return spot
        return f"the source gives {said.text} only for something else"

    def _may_be_an_amount(self, spot: Spot) -> bool:
        """A bare number can take its unit from a neighbour or a column's head. In other prose it counts something."""
        sentence = self.source.sentences[spot.index]
        return any(figure.unit for figure in sentence.figures) or not sentence.text.rstrip().endswith(".")

    def _other_labels(self, said: Figure) -> set[str]:
        """The words that stand with the claim's other amounts of the same kind, and so do not describe this one."""
        if not said.unit or "respectively" in self.claim.keys:
            return set()
        clauses = [self.claim.clause_at(other.start) for other in self.claim.stated if same_kind(said, other)]
        return {term for clause in clauses for term in self.claim.terms_in(clause.start, clause.end) if term[0] != "@"}

    def _year_of_named_month(self, said: Figure) -> int | None:
        """ "June 2019" may be read as "in June", with the year given apart. Then the year is left to find."""
        if not said.when or said.when[0].day or not said.when[0].month:
            return None
        for sentence in (self.source.sentences[index] for index in self.alignment.ranking[:3]):
            named = {MONTHS[word] for word in sentence.keys & MONTHS.keys() if word.title() in sentence.text}
            if said.when[0].month in named - {when.month for f in sentence.figures for when in f.when if when.year}:
                return said.when[0].year
        return None

    def subjects(self, said: Figure) -> list[Spot]:
        """The page's figures for the things that the claim names, from which `said` may have been worked out."""
        relevance = self.alignment.relevance
        clause = self.claim.clause_at(said.start)
        near = self.claim.terms_in(clause.start, clause.end)
        spots = [spot for spot in self.spots[:40] if relevance[spot.index] >= 0.6 * relevance.max() > 0]
        if said.noun or said.unit:
            # "100 g flour" is half of the flour, not of whatever else the sentence lists.
            named = [s for s in spots if any(self.source.forms(t) & self._clause(s).keys for t in near)]
            spots = named or spots
        return spots[:6]

    def _clause(self, spot: Spot) -> Clause:
        return self.source.sentences[spot.index].clause_at(spot.figure.start)

    def _year_holds(self, said: Figure, spot: Spot) -> bool:
        """A page often gives the day in one place and the year in another, or leaves this year unsaid."""
        if not said.when or not spot.figure.when:
            return True
        year, read = said.when[0].year or self.claim.implied_year, spot.figure.when[0].year
        if not year or read:
            return year in (None, read)
        years = [(other.index, when.year) for other in self.spots for when in other.figure.when if when.year]
        close = {*self.alignment.ranking[:2], *self.source.datelines}
        likely = [value for index, value in years if index == spot.index]
        likely = likely or [value for index, value in years if index in close] or [value for _, value in years[:3]]
        today = self.claim.given.today
        return year in likely if likely else today is not None and year == today.year

    def _rivals(self, said: Figure) -> list[Spot]:
        """Figures of the same kind in the best sentences, which the claim does not use."""
        best = self.alignment.ranking[:_RIVALS]
        return [
            spot
            for spot in self.spots[:100]
            if spot.index in best
            and same_kind(said, spot.figure)
            and not agrees(said, spot.figure)
            and not any(agrees(replace(other, bound=""), spot.figure) for other in self._others(said, spot))
        ]

    def _others(self, said: Figure, spot: Spot) -> list[Figure]:
        """The claim's figures that may account for `spot`. In another clause they may have swapped places with it."""
        clause = self.claim.clause_at(said.start)
        return [
            other for other in self.claim.stated[:30] if said.unit is None or clause.start <= other.start < clause.end
        ]

    def closeness(self, spot: Spot) -> dict[str, float]:
        """How close each term of the claim stands to a figure of the page."""
        if spot not in self._closeness:
            sentence = self.source.sentences[spot.index]
            clause = sentence.clause_at(spot.figure.start)
            around = [self.source.sentences[index].keys for index in self.source.context[spot.index]]
            # What the title names is the subject of every sentence.
            title = self.source.sentences[0]
            levels = [
                (1, clause.keys | sentence.unsaid_before(spot.figure)),
                (1, title.keys if spot.index and not title.figures else set()),
                (_OTHER_CLAUSE, sentence.keys),
                *((NEARBY, keys) for keys in around),
            ]
            self._closeness[spot] = {
                term: next((level for level, keys in levels if not self.source.forms(term).isdisjoint(keys)), 0)
                for term in self.alignment.weights
            }
            if any(key.startswith("@") for key in sentence.keys):
                # A sentence that names its own day does not borrow its neighbour's.
                self._closeness[spot] |= {
                    term: 0 for term in self.alignment.weights if term.startswith("@") and term not in sentence.keys
                }
        return self._closeness[spot]

    def _echoes(self, said: Figure, spot: Spot) -> bool:
        """An amount is judged so only as an adjective ("a 24-hour pass"), since "pay" stands before every price."""
        theirs = self.source.sentences[spot.index].beside(spot.figure)
        before, after = (bool(a) and a == b for a, b in zip(self.claim.beside(said), theirs, strict=True))
        return (after and "-" in said.text[1:]) if said.unit else before or after

    def _tie(self, spot: Spot, weights: dict[str, float]) -> float:
        closeness = self.closeness(spot)
        return sum(weight * closeness[term] for term, weight in weights.items())

    def _belongs(self, said: Figure, spot: Spot, weights: dict[str, float]) -> bool:
        if said.when and (spot.index in self.source.datelines or said.when[0].day):
            return True
        best = self.alignment.relevance.max()
        share = 0.15 if said.unit or said.when or same_noun(said, spot.figure) else 0.25
        return not weights or bool(self.alignment.relevance[spot.index] >= share * best)

    def _beats(self, said: Figure, rival: Spot, spot: Spot, weights: dict[str, float]) -> bool:
        """Whether the claim's words point clearly to the rival, and hardly at all to the figure that it gives."""
        ours, theirs = self.closeness(spot), self.closeness(rival)
        lead = [weight * (theirs[term] - ours[term]) for term, weight in weights.items()]
        gain, loss = sum(step for step in lead if step > 0), -sum(step for step in lead if step < 0)
        alike = said.unit or same_noun(said, rival.figure)
        # A page's own date, like a distant sentence, is seldom near the claim's words even when it is the right one.
        remote = spot.index in self.source.datelines or (alike and rival.index != spot.index)
        margin = _MARGIN * (1 if alike else 2) * (2.5 if remote else 1)
        # Two amounts set side by side, by the page or by the claim, differ in their labels alone.
        paired = rival.index == spot.index or any(agrees(other, rival.figure) for other in self.claim.stated)
        if said.unit and paired and "respectively" not in self.claim.keys:
            margin /= 4
        return gain > 2 * loss + margin * sum(weight for term, weight in weights.items() if term not in self.claim.days)
