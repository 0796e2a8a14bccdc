"""Words and sentences, as keyword search and the claim check see them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    d did do does doing during each for from had has have having he her here hers him his how i if in into is it its
    just ll m me more most my of on once only or other our ours own re s same she should so some such t than that the
    their theirs them then there these they this those through to too until ve very was we were what when where which
    while who whom whose why will with would you your yours""".split()  # noqa: SIM905
)

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no spaces between words.
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SENTENCE_END = re.compile(r"""[.!?…]{1,9}["'”’»)*_]{0,9}(?: ?\[[\w ,]{1,20}\]){0,9}\s+|[。！？।][」』”]?\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Sr|Jr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Capt|Sgt|Fig|Vol|vs?|ca?|cf|approx|e\.g|i\.e)"
    r"|^\W*\d{1,2})\.$"
)
_BEFORE_A_NUMBER = re.compile(r"\b(?:Nos?|Nr|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|pp?|Rs|Art|est)\.$")


def fold(text: str) -> str:
    """Lower case without accents, so that "Zürich" meets "zurich"."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def words(text: str) -> list[str]:
    """Folded words. In scripts without spaces, each pair of characters stands for a word."""
    found: list[str] = []
    for run, word in _WORD.findall(fold(text)):
        if word:
            found.append(word)
        else:
            found.extend(run[start : start + 2] for start in range(max(len(run) - 1, 1)))
    return found


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isalpha() and len(word) < 40 else word


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def sentences(text: str) -> list[str]:
    """Each line's sentences. A citation such as `[2]` after the full stop stays with its sentence."""
    found = []
    for line in text.splitlines():
        start = 0
        for end in _SENTENCE_END.finditer(line):
            before = line[max(start, end.start() - 12) : end.start() + 1]
            following = line[end.end() : end.end() + 1]
            goes_on = (
                following.islower()
                or _ABBREVIATION.search(before)
                or (following.isdigit() and _BEFORE_A_NUMBER.search(before))
            )
            if "[" in end.group() or not goes_on:
                found.append(line[start : end.end()])
                start = end.end()
        found.append(line[start:])
    return [sentence.strip() for sentence in found if sentence.strip()]


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut at a word where there is one."""
    if len(text) <= limit:
        return text
    cut = text[: max(limit - 1, 0)]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut).rstrip() + "…"


def excerpt(text: str, asked: Sequence[str], limit: int) -> str:
    """From the sentence that holds most of the query."""
    if len(text) > limit:
        best = max(sentences(text), key=lambda sentence: len(set(asked).intersection(terms(sentence))), default="")
        if (start := text.find(best)) > 0 and start + len(best) > limit:
            text = f"…{text[start:]}"
    return shorten(text, limit)


def revealed(text: str) -> str:
    """With each character that cannot be seen written as its code, so that what is shown is all that there is."""
    hidden = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")
    return "".join(f"\\u{ord(c):04x}" if c != "\n" and unicodedata.category(c) in hidden else c for c in text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
