"""Whether a message is about a file that was sent earlier, and what is wanted of a file."""

import re
from collections.abc import Sequence

from core.evidence import NO_WORDS
from core.text import fold, terms
from nodes.planning.intent import Intent, follows_up, intent_of, is_pasted, own_words, refers_back, subject_of
from nodes.planning.lookups import weather_place

_NAMES_IT = re.compile(
    r"\b(?:the|this|that|these|those|my) (?:\w+ )?"
    r"(?:attachment|document|doc|file|pdf|photo|picture|image|screenshot|scan|recording)s?\b(?! of\b)|\battached\b"
)
_GIST = re.compile(
    r"\b(?:summar\w*|sum (?:\w+ )?up|tl;?dr|gist|overview|(?:key|main) (?:points|ideas))\b"
    r"|\b(?:zusammenfass\w*|resumen|resumer)\b"
    r"|\bwhat(?:'s| is| does) (?:this|it|that)(?: \w+)? (?:about|say)\W*$"
)
_OWN_TEXT = re.compile(r":\s+\S|[\"“].+[\"”]")


def request_in(text: str) -> str:
    """A file that comes with no words, or with a mere greeting, is itself the question."""
    words = text.replace(NO_WORDS, "").strip()
    return "What is this?" if intent_of(words) is Intent.SMALL_TALK else words


def wants_gist(text: str) -> bool:
    """No passage answers it better than another."""
    return bool(_GIST.search(fold(text))) or not subject_of(_NAMES_IT.sub("", fold(own_words(text))))


def without_gist(text: str) -> str:
    """What is to be summed up."""
    return _GIST.sub("", fold(text))


def wants_reworking(text: str) -> bool:
    """A translation or a draft is new text, which no passage could confirm. A summary can be checked."""
    return intent_of(text) is Intent.WRITING and not _GIST.search(fold(text))


def points_at_it(text: str) -> bool:
    """Whether the words make no sense without the file."""
    if is_pasted(text) or weather_place(text) is not None:
        return False
    if _NAMES_IT.search(fold(text)):
        return True
    if intent_of(text) is Intent.WRITING:
        return refers_back(text) and not _OWN_TEXT.search(text)
    return follows_up(text) or not subject_of(_GIST.sub("", fold(text)))


def goes_on_about(text: str, documents: Sequence[str]) -> bool:
    """Either it points at them, or most of what it asks about is in them."""
    intent = intent_of(text)
    if intent in (Intent.SMALL_TALK, Intent.STATEMENT, Intent.SUMS):
        return False
    if points_at_it(text):
        return intent is not Intent.OWN_PAST or bool(_NAMES_IT.search(fold(text)))
    if intent is Intent.WRITING or is_pasted(text) or weather_place(text) is not None:
        return False
    asked = set(subject_of(own_words(text)))
    return 2 * len(asked.intersection(terms(" ".join(documents)))) > len(asked)
