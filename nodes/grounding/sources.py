"""A page, indexed once so that each claim can find its sentences quickly."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from core.text import STOP_WORDS, fold, sentences, stem, words
from nodes.grounding.dates import calendar_keys
from nodes.grounding.figures import Figure, align, blank, figures
from nodes.grounding.languages import language, script
from nodes.grounding.units import CLOCK
from nodes.grounding.vocabulary import ALIKE

_PIECE = re.compile(r"\S.{0,798}(?:\s|$)|\S.{0,799}")
_ROW = re.compile(r"\s*(?:[-*+•|]|\d{1,3}\.\s)")
_CLAUSE_END = re.compile(r"[;|，；、]|,(?!\d)| [—–] |\b(?:and|but|while|whereas|although|und|aber|et|mais|y|pero)\b")
_EXCEPTION = re.compile(r"\b(?=except\b|ausser\b|sauf\b|excepto\b)")
_WORD_BEFORE = re.compile(r"(\w+)[ –-]?$")
_WORD_AFTER = re.compile(r"[ –-](\w+)")
_INNER_CAPITAL = re.compile(r"(?<=[a-zß-ÿ,] )[A-ZÀ-Þ]\w+")


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    text: str
    keys: frozenset[str]


def keys_of(text: str) -> set[str]:
    """What a text is indexed under: its words, and the days that it speaks of."""
    found = set(words(text))
    return found | calendar_keys(fold(text), found)


@dataclass
class Sentence:
    text: str
    language: str
    header: str = ""
    """For a table row, the first row of its table."""

    @cached_property
    def keys(self) -> set[str]:
        return keys_of(self.text)

    @cached_property
    def folded(self) -> str:
        return align(self.text)[1]

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self.text, self.language)

    @cached_property
    def clauses(self) -> list[Clause]:
        """A cell of a table takes in the title of its column, and the first cell of its row."""
        text = self.folded
        if self.header:
            cuts = [bar.start() for bar in re.finditer(r"\|", text)]
        else:
            bare = blank(text, ((figure.start, figure.end) for figure in self.figures))
            cuts = sorted(end.start() for form in (_CLAUSE_END, _EXCEPTION) for end in form.finditer(bare))
            cuts = sorted([*cuts, *self._between_labels(cuts)])
        spans = list(zip([0, *cuts], [*cuts, len(text)], strict=True))
        titles, label = self.header.split("|"), text[slice(*spans[1])] if self.header and cuts else ""
        return [
            Clause(start, end, text[start:end], frozenset(keys_of(f"{text[start:end]} | {title} {label}")))
            for (start, end), title in zip(spans, titles + [""] * len(spans), strict=False)
        ]

    def _between_labels(self, cuts: list[int]) -> Iterator[int]:
        """Parts two amounts that no comma parts: "Adult £12 Child £6", "£12 for adults (£6 for children)"."""
        amounts = [figure for figure in self.figures if figure.unit and figure.unit != CLOCK]
        for first, second in pairwise(amounts):
            between = words(self.folded[first.end : second.start])
            if first.unit != second.unit or STOP_WORDS.issuperset(between):
                continue
            if not any(first.end <= cut <= second.start for cut in cuts):
                labels_follow = between[0] in ("for", "per") or not words(self.folded[: amounts[0].start])
                yield second.start if labels_follow else first.end

    def unsaid_before(self, figure: Figure) -> set[str]:
        """In "Tickets are £12 for adults and £6 for children", the words that £6 takes from £12."""
        first = next(other for other in self.figures if other.unit == figure.unit)
        if not figure.unit or first == figure or not self.folded.startswith(" for ", first.end):
            return set()
        if not STOP_WORDS.issuperset(words(self.folded[self.clause_at(figure.start).start : figure.start])):
            return set()
        return set(words(self.folded[self.clause_at(first.start).start : first.start]))

    def beside(self, figure: Figure) -> tuple[str, str]:
        """The words that touch a figure, where they carry meaning: "Apollo" before 11, "Olympics" after 2016."""
        before = _WORD_BEFORE.search(self.folded[max(figure.start - 30, 0) : figure.start])
        after = _WORD_AFTER.match(self.folded, figure.end)
        left, right = (stem(word[1]) if word and word[1] not in STOP_WORDS else "" for word in (before, after))
        return left, right

    def clause_at(self, offset: int) -> Clause:
        return next((clause for clause in self.clauses if offset < clause.end), self.clauses[-1])


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.language = language(text)
        self.script = script(text)
        self.sentences: list[Sentence] = []
        self._context: list[tuple[int, int, int, int]] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._forms: dict[str, frozenset[str]] = {}
        self._places: dict[str, NDArray[np.bool_]] = {}
        self._split(text)
        for index, sentence in enumerate(self.sentences):
            for key in sentence.keys:
                self._postings[key].append(index)
        self._vocabulary = sorted(self._postings)
        self.context = np.array(self._context, dtype=np.intp).reshape(-1, 4).clip(max=len(self.sentences) - 1)
        """For each sentence, those that it leans on: its heading, its lead-in, and its neighbours in prose."""

    def _split(self, text: str) -> None:
        heading = lead_in = 0
        header = ""
        for line in text.splitlines():
            is_row, here = bool(_ROW.match(line)), len(self.sentences)
            if line.startswith("#"):
                heading = here
            if line.startswith("|") and not header:
                lead_in = here
            header = (header or line[:800]) if line.startswith("|") else ""
            for piece in _pieces(line, whole=bool(header)):
                index = len(self.sentences)
                self.sentences.append(Sentence(piece, self.language, header))
                # The next row of a list is about something else; the next sentence of a paragraph is not.
                around = (here, index) if is_row else (max(index - 2, 0), index + 1)
                self._context.append((heading, lead_in, *around))
                lead_in = lead_in if is_row else index

    def spellings(self, word: str) -> frozenset[str]:
        """The page's words that are inflections of `word`."""
        if not word.isalpha() or len(word) < 3:
            return frozenset({word} & self._postings.keys())
        root = stem(word)
        # Outside English the stemmer is no help, but long words that begin alike are nearly always kin.
        shared = max(len(word) - 3, 6 if self.language == "en" else 4)
        prefix = word[: max(min(len(root) - 1, shared), 3)]
        start = bisect_left(self._vocabulary, prefix)
        near = takewhile(lambda other: other.startswith(prefix), self._vocabulary[start : start + 500])
        return frozenset(
            other for other in near if (len(word) >= shared and other[:shared] == word[:shared]) or stem(other) == root
        )

    def forms(self, term: str) -> frozenset[str]:
        """The page's words that say the same as `term`."""
        if term not in self._forms:
            self._forms[term] = self.spellings(term).union(*map(self.spellings, ALIKE.get(stem(term), ())))
        return self._forms[term]

    def places(self, term: str) -> NDArray[np.bool_]:
        """For each sentence, whether it has the term."""
        if term not in self._places:
            self._places[term] = np.zeros(len(self.sentences), dtype=np.bool_)
            for form in self.forms(term):
                self._places[term][self._postings[form]] = True
        return self._places[term]

    def weight(self, term: str) -> float:
        """A word that is all over the page says little about any one sentence."""
        return 1 / (1 + math.log(max(int(self.places(term).sum()), 1)) / 2)

    @cached_property
    def names(self) -> frozenset[str]:
        """Words that the page capitalises inside a sentence, and never writes in lower case."""
        lower = set(re.findall(r"\w+", self.text))
        return frozenset(fold(word) for word in _INNER_CAPITAL.findall(self.text) if word.lower() not in lower)

    @cached_property
    def wording(self) -> str:
        return f" {' '.join(words(self.text))} "

    @cached_property
    def datelines(self) -> list[int]:
        """The page's own date, which its prose takes for granted: the first short lines that give a whole date."""
        short = (index for index, sentence in enumerate(self.sentences[:300]) if len(sentence.text) < 100)
        dated = (index for index in short if any(key[0] == "@" and "-" in key for key in self.sentences[index].keys))
        return list(islice(dated, 2))


def _pieces(line: str, *, whole: bool) -> Iterator[str]:
    for sentence in [line] if whole else sentences(line):
        yield from (piece.rstrip() for piece in _PIECE.findall(sentence))
