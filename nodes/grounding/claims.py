"""What a sentence of the answer asserts, taken apart."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from core.text import words
from nodes.grounding.dates import DAYS_FROM_TODAY, WEEKDAYS, day_key, weekday_key
from nodes.grounding.figures import Figure, align, blank
from nodes.grounding.languages import function_words
from nodes.grounding.polarity import NEGATIONS
from nodes.grounding.sources import Sentence, keys_of
from nodes.grounding.vocabulary import FILLER

_QUOTATION = re.compile(r'"([^"]{1,600})"|[“„]([^“”]{1,600})[”“]|«([^«»]{1,600})»|「([^「」]{1,600})」')
# An apostrophe stands inside or after a word, so only a mark before one opens a quotation.
_SINGLE_QUOTATION = re.compile(r"(?<!\S)['‘]([^\W\d](?:[^'‘’]|['’](?=\w)){1,600})['’](?!\w)")
_IDIOM = re.compile(r"\b(?:no longer|any ?(?:more|longer)|every day(?= except| but| apart))\b", re.IGNORECASE)
_YEARS_FROM_NOW = {"last year": -1, "this year": 0, "next year": 1}


@dataclass(frozen=True)
class Given:
    """What is known apart from the pages."""

    text: str = ""
    """The owner's words and earlier checked answers. Their figures may feed arithmetic, but confirm nothing."""
    today: date | None = None
    links: frozenset[str] = frozenset()


@dataclass
class Claim(Sentence):
    given: Given = Given()

    @cached_property
    def stated(self) -> list[Figure]:
        """The figures to check. "One" and "first" are more often manners of speech than counts."""
        return [
            figure
            for figure in self.figures
            if not (figure.spelt and not figure.unit and figure.values in ((1,), (0.5,)))
        ]

    @cached_property
    def prose(self) -> str:
        """As written, with blanks where the figures were."""
        return blank(align(self.text)[0], ((figure.start, figure.end) for figure in self.stated))

    @cached_property
    def terms(self) -> list[str]:
        return self.terms_in(0, len(self.prose))

    def terms_in(self, start: int, end: int) -> list[str]:
        """The words that carry meaning, with weekdays as the index knows them."""
        idle = function_words(self.language)
        found = (
            weekday_key(WEEKDAYS[word]) if word in WEEKDAYS else word
            for word in words(_IDIOM.sub("", self.prose[start:end]))
            if word in WEEKDAYS or not (word in idle or word in FILLER or word in NEGATIONS or word in DAYS_FROM_TODAY)
            if len(word) > 1 or not word.isascii()
        )
        return list(dict.fromkeys(found))

    @cached_property
    def days(self) -> list[str]:
        """Index terms for the days meant. They tell which row of a forecast or a timetable is spoken of."""
        return [day_key(when) for figure in self.figures for when in figure.when if when.day] + self.relative_days

    def days_in(self, start: int, end: int) -> list[str]:
        """Index terms for the days that a part of the claim names in any way."""
        keys = keys_of(self.folded[start:end])
        return [key for key in keys if key.startswith("@")] + self._relative(keys)

    @cached_property
    def relative_days(self) -> list[str]:
        return self._relative(self.keys)

    def _relative(self, keys: set[str]) -> list[str]:
        found = []
        if today := self.given.today:
            for word in keys & DAYS_FROM_TODAY.keys():
                day = today + timedelta(DAYS_FROM_TODAY[word])
                found += [day_key(day), weekday_key(day.weekday())]
        return found

    @cached_property
    def implied_year(self) -> int | None:
        today, text = self.given.today, self.text.lower()
        return next((today.year + step for phrase, step in _YEARS_FROM_NOW.items() if today and phrase in text), None)

    @cached_property
    def quotations(self) -> list[str]:
        return ["".join(groups) for groups in _QUOTATION.findall(self.text)] + _SINGLE_QUOTATION.findall(self.text)
