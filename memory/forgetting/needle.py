"""What counts as a match."""

import re

from core.errors import InputError, TooLargeError
from core.text import STOP_WORDS, fold

MAX_CHARS = 2000
_ANYWHERE_FROM = 6
"""A shorter text must be a word of its own: forgetting Ann should not cost the annual planning."""


class Needle:
    """Matches the phrase, or a sentence that has all its words. Case, accents and plurals do not matter."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARS:
            raise TooLargeError(f"Give at most {MAX_CHARS:,} characters of what I should forget.")
        self._phrase = " ".join(fold(text).strip("\"'“”‘’ ").split())
        words = [word for word in re.findall(r"\w+", self._phrase) if word not in STOP_WORDS]
        if not words or (len(self._phrase) < 2 and self._phrase.isascii()):
            raise InputError("Tell me what to forget, in words that set it apart: a name, a place or a subject.")
        self._anywhere = len(self._phrase) >= _ANYWHERE_FROM or not self._phrase.isascii()
        self._stems = [word.removesuffix("s") if len(word) > 4 else word for word in words]
        self._words = [re.compile(rf"(?<![^\W_]){re.escape(stem)}(?:e?s)?(?![^\W_])") for stem in self._stems]

    def is_in(self, text: str) -> bool:
        text = fold(text)
        if not all(stem in text for stem in self._stems):
            return False
        if self._anywhere and self._phrase in " ".join(text.split()):
            return True
        return any(all(word.search(part) for word in self._words) for part in re.split(r"[.!?]\s|\n", text))
