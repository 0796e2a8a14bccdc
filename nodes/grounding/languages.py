"""Which language a text is in, told by its script and its function words."""

import re
import unicodedata
from collections import Counter
from functools import cache

import stopwordsiso

from core.text import STOP_WORDS, fold, words

_SAMPLE = 4000
_LANGUAGES = "en de fr es it pt nl sv da no fi pl cs sk hu ro tr hr id vi ru uk bg el ar fa he hi"
_BY_SCRIPT = {"CJK": "zh", "HIRAGANA": "ja", "KATAKANA": "ja", "HANGUL": "ko", "THAI": "th"}
_LOWER_CASE_OR_FIRST = re.compile(r"(?<![.!?:] )(?<=\w )[A-ZÀ-Þ]\w+")


def listed(text: str) -> frozenset[str]:
    """A word list, folded as `core.text.words` folds."""
    return frozenset(fold(text).split())


@cache
def common_words(language: str) -> frozenset[str]:
    return frozenset(fold(word) for word in stopwordsiso.stopwords(language) if word.isalpha())


def function_words(language: str) -> frozenset[str]:
    # The long English list holds words such as "free" and "open", on which an answer can turn.
    return STOP_WORDS if language == "en" else common_words(language)


def script(text: str) -> str:
    """Unicode's name for the script of most of the letters."""
    counts: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text[:_SAMPLE])).items():
        name = unicodedata.name(letter, "?").split()[0]
        counts[name] += count * (3 if name in _BY_SCRIPT else 1)  # One such character does the work of several letters.
    if counts["HIRAGANA"] * 5 > counts["CJK"]:
        counts["HIRAGANA"] += counts.pop("CJK", 0)
    return max(counts, key=lambda name: counts[name], default="LATIN")


def _votes(text: str) -> dict[str, int]:
    found = Counter(word for word in words(_LOWER_CASE_OR_FIRST.sub("", text[:_SAMPLE])) if len(word) > 1)
    return {code: sum(found[word] for word in found.keys() & common_words(code)) for code in _LANGUAGES.split()}


def language(text: str, likely: str = "en") -> str:
    """An ISO 639-1 code. A fragment that shows no language of its own is taken to be in the `likely` one."""
    if code := _BY_SCRIPT.get(script(text)):
        return code
    votes = _votes(text)
    best = max(votes, key=lambda code: votes[code])
    # One shared word ("die", "son", "in") proves nothing, and a wrong guess would weaken the check.
    lead = 2 if votes.get(likely) or best != "en" else 1
    return best if votes[best] - votes.get(likely, 0) >= lead else likely
