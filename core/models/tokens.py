"""How many tokens a text takes, judged without the model's tokenizer, which most servers do not share."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from core.text import STOP_WORDS

_MOST_CHARS_A_TOKEN = 10
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_SPACING = re.compile(r" (?=\d)| {2,8}")
_ASCII_SIGN = re.compile(r"[^A-Za-z \x80-\U0010ffff]")
# Short words such as "a", "in" and "was" are just as common in other languages.
_ENGLISH = frozenset(word for word in STOP_WORDS if len(word) > 2) - {"was", "had", "her", "for", "are"} | {"of"}

_TOKENS_A_CHARACTER = (
    (re.compile("[\x80-\u036f\u2010-\u2027]"), 1.5),  # Accents and typography, which also split their word.
    (re.compile("[\u0400-\u052f]"), 0.7),  # Cyrillic
    (re.compile("[\u0370-\u03ff\u0530-\u07ff]"), 1.2),  # Greek, Hebrew, Arabic
    (re.compile("[\u0800-\u200f\u3000-\ud7ff\uff00-\uffef]"), 1.6),  # The scripts of Asia
    (re.compile("[\u2028-\u2fff\ud800-\ufeff\ufff0-\U0010ffff]"), 3.0),  # Symbols and emoji, spelt in bytes.
)


def count_tokens(text: str) -> int:
    """A cautious estimate. Each line is judged alone, so the counts of passages add up."""
    return math.ceil(sum(map(_line, text.splitlines()))) + text.count("\n")


def chars_within(text: str, tokens: int, cut: Callable[[int], str]) -> int:
    """How many characters of `text` can be kept in `tokens`. `cut` gives what is left when so many are kept."""
    longest = max(tokens, 0) * _MOST_CHARS_A_TOKEN
    if len(text) <= longest and count_tokens(text) <= tokens:
        return len(text)
    return max(bisect_right(range(min(len(text), longest)), tokens, key=lambda kept: count_tokens(cut(kept))) - 1, 0)


@lru_cache(maxsize=256)  # A turn counts the same persona and history several times over.
def _line(line: str) -> float:
    words = _WORD.findall(line)
    english = sum(word.lower() in _ENGLISH for word in words) * 12 >= len(words)
    # Many tokenizers spend a token on each digit, and another on the space before a number.
    tokens: float = len(_ASCII_SIGN.findall(line)) + len(_SPACING.findall(line))
    tokens += sum(_word(word, english) for word in words)
    if not line.isascii():
        tokens += sum(len(script.findall(line)) * rate for script, rate in _TOKENS_A_CHARACTER)
    return tokens


def _word(word: str, english: bool) -> float:
    """Vocabularies hold most English words whole, and break up names, other languages and gibberish."""
    if word.isupper() or len(word) > 20:
        return max(1, len(word) * 0.65)
    if not english:
        return max(1, len(word) / 2.7)
    return max(1, len(word) / (6 if word.islower() else 3.5))
