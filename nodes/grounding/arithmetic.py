"""Figures that no page gives, but that code can work out from checked or given ones.

Enough operands can make any number, so each operation needs a cue in the wording and operands of a fitting unit.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from core.text import fold, words
from nodes.grounding.agreement import converts, equals
from nodes.grounding.claims import Claim
from nodes.grounding.dates import day_key
from nodes.grounding.figures import Figure, figures
from nodes.grounding.units import CLOCK, DAYS, PERCENT, UNITS, YEARS

_SUM = re.compile(
    r"[+=]|\b(?:total\w*|(?:al)?together|sum|plus|both|combined|in all|adds? up|comes to|zusammen|insgesamt)\b|共"
)
_DIFFERENCE = re.compile(
    r"=|\b(?:differ\w+|more|less|fewer|\w{2,9}er (?:than|by|als)|cheaper|taller|older|saves?|saving|left|minus|apart"
    r"|extra|later|earlier|after|aged?|lasted|mehr|weniger|de plus|de moins|mas|menos)\b"
)
_PRODUCT = re.compile(r"[×*=]|\b(?:x|times|for|costs?|total\w*|pay|would be|comes to|fur|pour|para)\b")
_SHARE = re.compile(r"[÷=]|\b(?:each|per|split|divided|apiece|average|pro|chacun|cada)\b")
_TIMES = re.compile(r"\d ?(?:[×*x]|times|multiplied by) ?\d")
_DIVIDED = re.compile(r"\d ?(?:[÷/]|divided by) ?\d")
_ELAPSED = re.compile(r"\b(?:ago|old|aged?|since|until|away|in|from now|vor|alt|seit|il y a|hace)\b")
_FACTORS = {
    re.compile(r"\b(?:hal(?:f|ve|ved|ving)|halb\w*|halfte|moitie|mitad)\b|一半|减半"): 0.5,
    re.compile(r"\b(?:doubl\w+|twice|\w{0,3}doppel\w+|doble)\b|加倍"): 2.0,
    re.compile(r"\btripl\w+"): 3.0,
    re.compile(r"\bquadrupl\w+"): 4.0,
}
_SERVINGS = re.compile(r" (?:people|persons|servings|portions|guests|personen|personnes|personas)")
CUE_WORDS = frozenset(
    words(
        """total together altogether sum combined adds difference less fewer cheaper save saving extra times split
        divided half halve halved halving double doubled doubling twice triple tripled ago old away tip discount off
        recipe batch people days converts equals makes comes answer result"""
    )
)
_OPERANDS = 6
_TOLD_LIMIT = 4000

Working = tuple[float, tuple[Figure, ...]]
"""A result and its operands."""


class Arithmetic:
    def __init__(self, claim: Claim, checked: Sequence[Figure], read: Sequence[Figure], page: str, draft: str) -> None:
        """`checked` have passed in this answer, and `read` stand in the sentences that the claim is about."""
        self.claim, self.read, self.page = claim, read, page
        self.told_text = claim.given.text[:_TOLD_LIMIT]
        self.told = figures(self.told_text, claim.language)
        self.wording = fold(f"{claim.text}\n{self.told_text}")
        self.draft = fold(draft)
        self.checked = checked

    def operands(self, said: Figure) -> tuple[Figure, ...] | None:
        """The figures from which `said` follows, if it does."""
        if said.when and not said.values:
            return self._day(said)
        if said.unit == CLOCK or said.ordinal or not said.values:
            return None
        for figure in self.told:
            # Or "Is it 900 m tall?" would confirm "It is 2,953 feet tall".
            if converts(said, figure) and any(UNITS.get(word) == said.unit for word in words(self.told_text)):
                return (figure,)
        for figure in self.checked:
            if converts(said, figure):
                return (figure,)
        for value, operands in self._workings(said):
            # A result that is one of its own operands shows nothing.
            if equals(said, value, computed=True) and not any(
                f.values == said.values for f in operands if f in self.told
            ):
                return operands
        return None

    def _pool(self, said: Figure) -> list[Figure]:
        """Those that the sentence itself names come first. One amount that is met twice counts once."""
        named = {figure.values for figure in self.claim.stated if figure != said}
        known = {
            (f.values, f.unit): f for f in [*self.checked[::-1], *self.told, *self.read] if f.values and not f.ordinal
        }
        return sorted(known.values(), key=lambda figure: figure.values not in named)

    def _workings(self, said: Figure) -> Iterator[Working]:
        pool = [figure for figure in self._pool(said) if not figure.when]
        alike = [figure for figure in pool if figure.unit == said.unit][:_OPERANDS]
        asked = {figure.values for figure in self.told}
        counts = [
            f for f in pool if f.values in asked and f.unit != said.unit and f.unit != PERCENT and f.values[0] > 1
        ][:3]
        # Where the sentence shows its working, that working is what must be right.
        shown = [figure for figure in self.claim.stated if figure != said and figure.unit == said.unit]
        if len(shown) > 1 and (used := [f for f in alike if any(f.values == other.values for other in shown)])[1:]:
            alike = used
        yield from self._scaled(said)
        yield from self._elapsed(said)
        if _SUM.search(self.wording):
            for group in (group for size in range(2, len(alike) + 1) for group in combinations(alike, size)):
                if len(group) < 4 or len(group) == len(alike):
                    yield sum(figure.values[0] for figure in group), group
        if _DIFFERENCE.search(self.wording):
            yield from ((abs(a.values[0] - b.values[0]), (a, b)) for a, b in combinations(alike, 2))
        if not said.unit and not self.read:
            told = [figure for figure in alike if figure in self.told][:3]
            if _TIMES.search(self.wording):
                yield from ((a.values[0] * b.values[0], (a, b)) for a, b in combinations(told, 2))
            if _DIVIDED.search(self.wording):
                yield from ((a.values[0] / b.values[0], (a, b)) for a, b in combinations(told, 2) if b.values[0])
        if said.unit and _PRODUCT.search(self.wording):
            yield from ((a.values[0] * n.values[0], (a, n)) for a, n in product(alike, counts))
            for (a, b), (n, m) in product(combinations(alike[:3], 2), permutations(counts, 2)):
                yield a.values[0] * n.values[0] + b.values[0] * m.values[0], (a, b, n, m)
        if _SHARE.search(self.wording):
            yield from ((a.values[0] / n.values[0], (a, n)) for a, n in product(alike, counts))
        yield from self._percentages(said, pool, alike)

    def _percentages(self, said: Figure, pool: list[Figure], alike: list[Figure]) -> Iterator[Working]:
        named = {figure.values for figure in [*self.claim.stated, *self.told] if figure != said}
        if said.unit == PERCENT:
            for a, b in permutations([f for f in pool if f.values in named and f.unit != PERCENT][:4], 2):
                if a.unit == b.unit and b.values[0]:
                    share = 100 * a.values[0] / b.values[0]
                    yield from ((share, (a, b)), (abs(share - 100), (a, b)))
            return
        for rate, a in product([f for f in pool if f.unit == PERCENT and f.values in named][:2], alike[:3]):
            part = a.values[0] * rate.values[0] / 100
            yield from ((value, (a, rate)) for value in (part, a.values[0] + part, a.values[0] - part))

    def _scaled(self, said: Figure) -> Iterator[Working]:
        """A recipe halved, doubled, or made for another number of people."""
        factors: list[Working] = [
            (factor, ()) for cue, factor in _FACTORS.items() if cue.search(self.wording) or cue.search(self.draft)
        ]
        wanted = _servings(self.told_text, self.told) or [
            f for f in self.told if fold(self.told_text)[: f.start].endswith("for ")
        ]
        if wanted:
            factors += [(new.values[0] / old.values[0], (new,)) for new in wanted[:2] for old in self._yields]
        own = [
            f for f in self.claim.stated if f != said and any(f.values == k.values for k in [*self.told, *self.checked])
        ]
        for (factor, cue), base in product(
            factors, [*self.read, *own] if self.read else [*own, *self.told[:_OPERANDS]]
        ):
            if base.values and not base.when and base.unit == said.unit:
                yield base.values[0] * factor, (base, *cue)
            elif base.values and base.unit and said.unit and base.unit.kind == said.unit.kind:
                yield base.unit.to(said.unit, base.values[0] * factor), (base, *cue)

    @property
    def _yields(self) -> list[Figure]:
        line = re.search(
            r"(?i)\b(?:serves|servings:|yields?:?|feeds|makes) \d+|\d{1,3} (?:people|servings|portion|person)\w*",
            self.page,
        )
        return [figure for figure in figures(line[0]) if figure.values[0]] if line else []

    def _elapsed(self, said: Figure) -> Iterator[Working]:
        """Ages, and the time between two dates or until one."""
        today = self.claim.given.today
        dated = [figure for figure in [*self.checked[::-1], *self.read, *self.told] if figure.when][:4]
        from_today = today if _ELAPSED.search(self.wording) else None
        if said.unit == DAYS:
            days = [(day, figure) for figure in dated if (day := figure.when[0].on(today))]
            yield from ((abs((day - from_today).days), (figure,)) for day, figure in days if from_today)
            yield from ((abs((a - b).days), (f, g)) for (a, f), (b, g) in combinations(days, 2))
        elif said.unit == YEARS or (not said.unit and not said.noun and not said.when):
            moments = [((w.year, w.month, w.day), (f,)) for f in dated if (w := f.when[0]).year]
            now = [((from_today.year, from_today.month, from_today.day), ())] if from_today else []
            pairs = [*product(moments, now), *(combinations(moments, 2) if _DIFFERENCE.search(self.wording) else ())]
            for one, other in pairs:
                (early, first), (late, second) = sorted((one, other), key=lambda moment: moment[0][0] or 0)
                short = all(early) and all(late) and late[1:] < early[1:]
                yield (late[0] or 0) - (early[0] or 0) - short, (*first, *second)

    def _day(self, said: Figure) -> tuple[Figure, ...] | None:
        """Today's date, or one so many days or weeks from it."""
        today = self.claim.given.today
        if not today or not (day := said.when[0].on(today)):
            return None
        if day_key(day) in self.claim.relative_days and abs(day - today).days < 2:
            return ()
        away = abs(day - today).days
        spans = (span for span in self.told if span.unit and span.unit.kind == DAYS.kind and span.values)
        return next(((span,) for span in spans if span.unit and span.unit.to(DAYS, span.values[0]) == away), None)


def _servings(text: str, found: list[Figure]) -> list[Figure]:
    text = fold(text)
    return [f for f in found if f.values and _SERVINGS.match(text[f.end : f.end + 12])]
