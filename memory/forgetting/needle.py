"""What counts as a match."""

import re
from typing import Protocol

from core.errors import InputError, TooLargeError
from core.text import STOP_WORDS, fold, sentences

MAX_CHARS = 2000
_ANYWHERE_FROM = 8
"""A shorter word must stand alone: forgetting Martin should not cost a smarting knee."""

_LEAD_IN = re.compile(
    r"^(?:(?:everything|anything|all|what)(?: (?:that )?(?:i (?:said|told you)|you know))? )?about ", re.IGNORECASE
)
_INSIDE_NUMBER = re.compile(r"(?<=\d)[ ,.'-](?=\d)")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_WORD = re.compile(r"[^\W_]+")
_APART = r" \g<0> "
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Sought(Protocol):
    def is_in(self, text: str) -> bool: ...


class Phrases:
    """Matches any of these, word for word. To forget "I have a dog" is not to forget the neighbour's."""

    def __init__(self, *phrases: str) -> None:
        self._phrases = [spaced for phrase in phrases if (spaced := _spaced(phrase)).strip()]
        self._longest = [max(phrase.split(), key=len) for phrase in self._phrases]

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        if not any(word in folded for word in self._longest):  # Most rows end here.
            return False
        spaced = _spaced(text)
        return any(phrase in spaced for phrase in self._phrases)


class Needle:
    """Matches the phrase, or a sentence that has all its words, whatever the case, accents, plurals and punctuation."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARS:
            raise TooLargeError(f"Give at most {MAX_CHARS:,} characters of what I should forget.")
        text = _LEAD_IN.sub("", text).strip("\"'“”‘’.! ")
        self._phrase = " ".join(fold(text).split())
        self._anywhere = len(self._phrase) >= _ANYWHERE_FROM or bool(_UNSPACED.search(text))
        tokens = _TOKEN.findall(_INSIDE_NUMBER.sub("", self._phrase))
        self._words = {_singular(token) for token in tokens if token not in STOP_WORDS}
        # "Will" is a name, though "will" is in every other sentence.
        self._name = re.compile(rf"\b{text}\b") if not self._words and re.fullmatch("[A-Z][a-z]{2,}", text) else None
        if not (self._words or self._name) or (len(self._phrase) < 2 and self._phrase.isascii()):
            raise InputError("Tell me what to forget, in words that set it apart: a name, a place or a subject.")

    def is_in(self, text: str) -> bool:
        if self._name:
            return bool(self._name.search(text))
        folded = fold(text)
        joined = _INSIDE_NUMBER.sub("", folded)
        if not all(word[:-1] in joined for word in self._words):  # Most rows end here.
            return False
        if self._anywhere and self._phrase in " ".join(folded.split()):
            return True
        return any(self._words <= _words_of(fold(sentence)) for sentence in sentences(text))


def _spaced(text: str) -> str:
    """Its words, each between spaces. In scripts that have none, every sign counts as a word."""
    return f" {' '.join(_WORD.findall(_UNSPACED.sub(_APART, fold(text))))} "


def _words_of(text: str) -> set[str]:
    """A number such as "07700 900123" counts both whole and in its parts."""
    return {_singular(token) for token in _TOKEN.findall(f"{text} {_INSIDE_NUMBER.sub('', text)}")}


def _singular(word: str) -> str:
    return (
        re.sub(r"(?<=\w\w)ies$", "y", word)
        if word.endswith("ies")
        else re.sub(r"(?<=\w{3})(?:(?<=[sxh])e)?(?<!s)s$", "", word)
    )
