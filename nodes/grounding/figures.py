"""Finds the figures in a sentence: amounts with their units, times of day, and dates."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from core.text import STOP_WORDS, fold
from nodes.grounding.dates import WEEKDAYS, When, dates
from nodes.grounding.numerals import ORDINALS, SCALES, numerals, value_of
from nodes.grounding.units import CLOCK, CURRENCIES, UNITS, Unit


def _any_of(names: Iterable[str]) -> str:
    """Longest first. A name that ends in a Latin letter must end the word."""
    ordered = sorted(names, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, ordered))})(?!(?<=[a-z])[a-z'’])"


_SCALE = re.compile(rf"[ -]?({_any_of(SCALES)})(?: de(?= ))?")
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
_UNIT = re.compile(rf"\+?(?: an?(?= ))?[ -]?({_any_of(UNITS)})")
_CURRENCY = re.compile(rf"(?:(?<![a-z])|(?=\W))({_any_of(n for n in CURRENCIES if len(n) < 4)})\.? ?$")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_NOUN = re.compile(r"\+?[ -]([^\W\d_]+)")
_NOT_COUNTED = STOP_WORDS | {"every", "daily", "except", "weekdays", "weekends", "today", "tomorrow", *WEEKDAYS}
_RANGE = re.compile(r" ?(?:[-–—]|to|and|or|bis|a|und|et|y) ?")
_MINUS = re.compile(r"(?:(?:(?<=[ (|:])|^)[-−]|−|minus )$")
_BOUND = re.compile(
    r"(?:\b(?:(?P<about>about|around|roughly|approx(?:imately|\.)?|nearly|almost|some|circa|ca?\.|close to|estimated"
    r"|etwa|rund|ungefahr|knapp|environ|pres de|unos|unas|cerca de|casi|aproximadamente|alrededor de)"
    r"|(?P<under>under|below|(?:less|fewer|no more) than|up to|at most|unter|weniger als|moins de|menos de)"
    r"|(?P<over>over|above|more than|at least|upwards of|uber|mehr als|plus de|mas de))|(?P<near>[~≈约約]))[ -]?$"
)
_HALF_DAY = r"(?: ?(?P<half>[ap])\.?m\b\.?)"
_CLOCKS = [
    re.compile(form)
    for form in (
        rf"(?<![\d:.])(?P<h>[01]?\d)(?:[:.](?P<m>[0-5]\d))?(?::\d\d)?{_HALF_DAY}",
        r"(?<![\d:.])(?P<h>[012]?\d)(?:[:.](?P<m>[0-5]\d))? ?(?:uhr\b|o['’]clock|[点時])",
        r"(?<![\d:.])(?P<h>[012]?\d)(?::|h| h )(?P<m>[0-5]\d)(?::\d\d)?(?!\d)",
        r"\b(?P<word>noon|midday|midnight)\b",
    )
]
_FRENCH_CLOCK = re.compile(r"(?<![\d:.])(?P<h>[012]?\d) ?h\b")
_TIME_OF_DAY = re.compile(r"\d|noon|midday|midnight")
_VULGAR = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    values: tuple[float, ...] = ()
    """Each value that it may have. A time of day counts minutes."""
    unit: Unit | None = None
    step: float = 1
    """The worth of the last digit written."""
    bound: str = ""
    """"about", "over" or "under", where it is hedged."""
    when: tuple[When, ...] = ()
    noun: str = ""
    """What a figure without a unit counts."""
    ordinal: bool = False

    @property
    def spelt(self) -> bool:
        return self.text[:1].isalpha() and not any(map(str.isdigit, self.text))


@lru_cache(maxsize=4096)
def _folded(letter: str) -> str:
    return fold(letter)


def align(text: str) -> tuple[str, str]:
    """The text as written and folded, with the same offsets in both."""
    if text.isascii():
        return text, text.lower()
    pairs = [(letter, _folded(letter)) for letter in _VULGAR.sub(" ", text)]
    written = "".join(letter if len(folded) == 1 else folded for letter, folded in pairs)
    return written, "".join(folded for _, folded in pairs)


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def figures(text: str, language: str = "en") -> list[Figure]:
    """In order, with offsets into `align(text)`."""
    written, rest = align(text)
    if not _TIME_OF_DAY.search(rest) and not numerals(rest, language):
        return []
    found = [Figure(written[start:end], start, end, when=readings) for start, end, readings in dates(rest)]
    rest = blank(rest, ((figure.start, figure.end) for figure in found))
    for form in [*_CLOCKS, _FRENCH_CLOCK] if language == "fr" else _CLOCKS:
        times = [Figure(written[slice(*m.span())], *m.span(), _minutes(m), CLOCK) for m in form.finditer(rest)]
        rest = blank(rest, ((figure.start, figure.end) for figure in times))
        found += times
    found = sorted([*found, *_amounts(written, rest, language)], key=lambda figure: figure.start)
    for index, (first, second) in enumerate(pairwise(found)):
        if _RANGE.fullmatch(written[first.end : second.start]):
            found[index : index + 2] = _as_range(found[index], second)
    return found


def _minutes(match: re.Match[str]) -> tuple[float, ...]:
    parts = match.groupdict()
    if "word" in parts:
        return (0,) if parts["word"] == "midnight" else (720,)
    hour, minute = int(parts["h"]), int(parts.get("m") or 0)
    if half := parts.get("half"):
        return ((hour % 12 + 12 * (half == "p")) * 60 + minute,)
    if 0 < hour < 12 and not parts["h"].startswith("0") and "uhr" not in match[0]:
        return (hour * 60 + minute, (hour + 12) * 60 + minute) if hour < 9 else (hour * 60 + minute,)
    return (hour % 24 * 60 + minute,)


def _amounts(written: str, text: str, language: str) -> Iterator[Figure]:
    done = 0
    for numeral in numerals(text, language):
        start, end = numeral.span()
        if start < done:
            continue
        values, step = value_of(numeral[0], language)
        unit, scale = None, 1.0
        if currency := _CURRENCY.search(text, max(start - 6, done), start):
            unit, start = CURRENCIES[currency[1]], currency.start()
        if minus := _MINUS.search(text, max(start - 6, done + bool(done) * 2), start):
            scale, start = -1, minus.start()
        while larger := _SCALE.match(text, end):
            scale, end = scale * SCALES[larger[1]], larger.end()
        letter = text[end : end + 1]
        # "20M" and "£20m" are millions, but "20m" is a length.
        short = letter in _SHORT_SCALES and not text[end + 1 : end + 2].isalnum()
        if short and (unit or letter == "k" or written[end].isupper()):
            scale, end = scale * _SHORT_SCALES[letter], end + 1
        if suffix := _ORDINAL.match(text, end):
            end = suffix.end()
        ordinal = bool(suffix) or numeral[0].rpartition("-")[2] in ORDINALS
        if not ordinal and not unit and (named := _UNIT.match(text, end)):
            unit, end = UNITS[named[1]], named.end()
        is_year = end - start == 4 and text[start:end].isdecimal() and 1000 <= values[0] < 2200
        noun, bound = _NOUN.match(text, end), _BOUND.search(text, max(start - 20, 0), start)
        done = end
        yield Figure(
            written[start:end],
            start,
            end,
            tuple(value * scale for value in values),
            unit,
            step * abs(scale),
            (bound.lastgroup or "").replace("near", "about") if bound else "",
            (When(int(values[0])),) if is_year else (),
            noun[1] if noun and not unit and noun[1] not in _NOT_COUNTED else "",
            ordinal,
        )


def _as_range(first: Figure, second: Figure) -> tuple[Figure, Figure]:
    """The ends of a range share what only one of them says: "5-7 million", "9-5pm", "$10-15", "1914-18"."""
    if not first.values or not second.values:
        return first, second
    low, high = first.values[0], second.values[0]
    if first.when:
        if len(second.text) == 2 and low % 100 < high and second.start == first.end + 1:
            year = int(low // 100 * 100 + high)
            second = replace(second, values=(year,), when=(When(year),))
        return first, second
    if second.unit == CLOCK:
        if not first.unit and low <= 24:
            first = replace(first, values=(low * 60, (low + 12) % 24 * 60), unit=CLOCK)
        return first, second
    if first.unit == CLOCK:
        return first, second
    scale = next((SCALES[word] for word in fold(second.text).split() if word in SCALES), 1)
    if low * scale < high:
        first = replace(first, values=(low * scale,), step=first.step * scale) if scale > 1 else first
    if not second.when and not second.noun and not second.ordinal:
        return replace(first, unit=first.unit or second.unit), replace(second, unit=second.unit or first.unit)
    return first, second
