"""When two figures say the same, and when they compete for the same place."""

import math

from core.text import fold, stem
from nodes.grounding.figures import Figure
from nodes.grounding.units import CLOCK, interchangeable

_ROUGHLY = 0.1
_BEYOND = 0.25
"""How far past "over 300" or "under 300" the real figure may lie."""


def equals(said: Figure, value: float, *, computed: bool = False) -> bool:
    """Whether `said` is `value`, or an honest rounding of it. Only a hedged or computed figure may be rounded."""
    for stated in said.values:
        gap = abs(stated - value)
        if math.isclose(stated, value, rel_tol=1e-9):
            return True
        if said.when and not computed:
            continue
        if said.bound in ("over", "under"):
            if (value > stated) == (said.bound == "over") and gap < min(_roundness(said), _BEYOND * abs(stated)):
                return True
        elif said.bound:
            if gap <= min(_roundness(said) / 2, _ROUGHLY * abs(value)):
                return True
        elif computed:
            if gap <= max(min(said.step / 2, _ROUGHLY * abs(value)), min(_roundness(said) / 2, 0.02 * abs(value))):
                return True
        elif (said.step != 1 or said.unit) and gap < said.step / 2 and gap <= 0.02 * abs(value):
            return True  # "2.1 million" for 2,102,650, and "28°C" for 28.3, show their own precision.
    return False


def _roundness(figure: Figure) -> float:
    """The worth of the last digit that is not a trailing zero."""
    step = figure.step
    while 0 < step * 10 <= abs(figure.values[0]) and round(figure.values[0] / step) % 10 == 0:
        step *= 10
    return step


def converts(said: Figure, read: Figure) -> bool:
    if not said.unit or not read.unit or said.unit == read.unit or said.unit.kind != read.unit.kind:
        return False
    return any(equals(said, read.unit.to(said.unit, value), computed=True) for value in read.values)


def agrees(said: Figure, read: Figure) -> bool:
    """Whether `read` bears `said` out. A date read without its year agrees with that day in any year."""
    if said.when and read.when:
        return any(
            one.month in (None, other.month)
            and one.day in (None, other.day)
            and (one.year in (None, other.year) or (other.year is None and one.month is not None))
            for one in said.when
            for other in read.when
        )
    if not said.values:
        return not said.when and fold(said.text) == fold(read.text)
    if read.unit == CLOCK and not said.unit and not said.noun:
        return any(minutes % 720 == said.values[0] * 60 % 720 for minutes in read.values) and said.values[0] <= 24
    if said.unit == CLOCK:
        return read.unit == CLOCK and not set(said.values).isdisjoint(read.values)
    if {said.bound, read.bound} == {"over", "under"} or (said.when and read.unit):
        return False
    if said.ordinal != read.ordinal and (
        said.unit or read.unit or (said.noun and read.noun and not same_noun(said, read))
    ):
        return False
    if interchangeable(said.unit, read.unit):
        return any(equals(said, value) for value in read.values)
    return converts(said, read)


def same_noun(one: Figure, other: Figure) -> bool:
    return bool(one.noun) and stem(one.noun) == stem(other.noun)


def same_kind(said: Figure, read: Figure) -> bool:
    """Whether `read` could stand where `said` stands."""
    if said.when or read.when:
        return bool(said.when and read.when) and bool(read.when[0].day or not said.when[0].day)
    if said.unit and read.unit:
        return said.unit.kind == read.unit.kind or interchangeable(said.unit, read.unit)
    counts_the_same = same_noun(said, read) or not (said.noun or read.noun)
    return not said.unit and not read.unit and said.ordinal == read.ordinal and counts_the_same
