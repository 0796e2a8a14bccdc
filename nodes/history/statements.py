"""What the owner states in a message, as opposed to what they ask, paste, quote or suppose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.text import fold, sentences, words
from nodes.planning.intent import Intent, intent_of, is_pasted

OWN_CHARS = 600
"""One paragraph up to this length passes for the owner's own. Anything longer is taken to be pasted."""

_LABEL = re.compile(r"(?<!\S)#([^\W\d_][\w-]{0,39})(?![\w-])")
_TEXT = r"(?:e-?mail|letter|text|message|post|review|article|story|poem|bio|draft|paragraph|passage|quote|essay)"
_HANDS_OVER = re.compile(
    rf"\b(?:this|these|following|wrote|writes|sent|says|said|reads|think|{_TEXT})\b[^:\n]{{0,60}}:(?=\s)"
    rf"|\b(?:this|following|here['’]s (?:an?|the|my)) {_TEXT}\b|^(?:dear|from:|subject:|>)",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(r"""["“„«]([^"“”»]{0,600})["“”»]|(?<!\w)['‘](.{1,600}?)['’](?!\w)""")
_SPEAKS = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|suppose|supposing|imagine|pretend|hypothetically|let['’]?s say|role-?play|i wish|kidding"
    r"|(?<!\bi )(?<!\bwe )(?:said|says|wrote|claims|thinks))\b",
    re.IGNORECASE,
)
_WH = "what|which|who|where|when|why|how"
_AUXILIARY = "is|are|was|were|do|does|did|can|could|should|will|would|has|have"
_ORDER = "tell me|show me|give me|find|search|look up|recommend|suggest|explain|any"
_REQUEST = (
    rf"(?:(?:{_WH})(?:['’]s| (?!i |we ))|(?:{_AUXILIARY}) (?:i|you|we|it|there|my|the|this|that)\b|(?:{_ORDER})\b)"
)
_ASKS = re.compile(rf"(?:please )?{_REQUEST}", re.IGNORECASE)
_ASKS_OF_HER = re.compile(
    r"(?:can|could|would|will) you (?:please )?(?:keep|stop|always|never|call me|avoid|be|not)\b", re.IGNORECASE
)
_BREAK = re.compile(
    rf"; |(?:,? (?:and|but|so)|(?<!\bactually)(?<!\bno)(?<!\bsorry),| [-–—]) (?=(?:now )?(?:i|my|we|our)\b|{_REQUEST})",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(?:(?:actually|by the way|btw|fyi|correction|(?:please )?remember(?: that)?)[,:]? "
    r"|(?:oh|ok|okay|well|so|also|no|sorry|hi|hey|penny)[,:] ){1,4}",
    re.IGNORECASE,
)
_BECAUSE = re.compile(r",? because (?!of )|,? (?=because of )|, (?:since|as) (?=(?:it|i|we|they)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    text: str
    """One clause."""
    sentence: str
    """The whole sentence, as it stands in the message."""


def statements(message: str) -> list[Statement]:
    text = message.removeprefix("/search").strip()
    if is_pasted(text) and (len(text) > OWN_CHARS or "\n" in text):
        return []
    if intent_of(text) in (Intent.WRITING, Intent.SMALL_TALK, Intent.SUMS):
        return []
    if handed_over := _HANDS_OVER.search(text):
        text = "\n".join(sentences(text[: handed_over.end()])[:-1])
    speech = (quoted.start() for quoted in _QUOTED.finditer(text) if _SPEAKS.search(quoted[0]))
    if (start := next(speech, None)) is not None:  # Somebody else's "I".
        text = "\n".join(sentences(text[: start + 1])[:-1])
    return [
        Statement(clause, sentence)
        for sentence in sentences(text)
        if not _SUPPOSED.search(sentence)
        for clause in _stated_clauses(sentence)
    ]


def _stated_clauses(sentence: str) -> list[str]:
    clauses = [clause.strip() for clause in _BREAK.split(sentence)]
    return [clause for clause in clauses if not _is_question(clause) and intent_of(clause) is not Intent.SMALL_TALK]


def _is_question(clause: str) -> bool:
    """A polite wish, such as "could you keep it short?", is none."""
    asks = clause.rstrip("!) ").endswith(("?", "？", "؟")) or _ASKS.match(clause)
    return bool(asks) and not _ASKS_OF_HER.match(clause)


def holds(text: str, quote: str) -> bool:
    """Whether the quote's words stand in the text in that order. Case, accents and punctuation may differ."""
    quoted = words(quote)
    return bool(quoted) and f" {' '.join(quoted)} " in f" {' '.join(words(text))} "


def quoted_by(quote: str, stated: Sequence[Statement]) -> list[Statement]:
    """Whole clauses, so that a quote cannot cut the "don't" off "I don't have a dog"."""
    if within := [statement for statement in stated if holds(statement.text, quote)]:
        return within[:1]
    if not holds(" ".join(dict.fromkeys(statement.sentence for statement in stated)), quote):
        return []
    return [statement for statement in stated if holds(quote, statement.text)]


def project_of(text: str) -> str | None:
    label = _LABEL.search(text)
    return label[1].lower() if label else None


def tidied(text: str) -> str:
    """On one line, without a label at either end or an opening such as "by the way"."""
    parts = text.split()
    for end in (0, -1):
        if parts and _LABEL.fullmatch(parts[end].rstrip(".,:")):
            del parts[end]
    return _OPENING.sub("", " ".join(parts)).rstrip(" ,;.!")


def with_reason(text: str) -> tuple[str, str | None]:
    """A decision, and what follows its "because"."""
    decision, *reason = _BECAUSE.split(f" {text} ", maxsplit=1)
    return decision.strip(), (reason[0].strip() or None) if reason else None


def spelt_out(text: str) -> str:
    """Folded, with English contractions written in full."""
    text = re.sub(r"\b(?:can'?t|cannot)\b", "can not", fold(text).replace("’", "'"))
    text = re.sub(r"\b(do|does|did|is|are|was|have|has)nt\b", r"\1 not", text)
    for short, full in (("won't", "will not"), ("n't", " not"), ("'m", " am"), ("'re", " are"), ("'ve", " have")):
        text = text.replace(short, full)
    return text


def with_signs_spelt(text: str) -> str:
    """Words lose their signs, and C++ and C# would both be C."""
    return re.sub(r"(?<=\w)(?:\+\+|#)", lambda sign: "plus" if "+" in sign[0] else "sharp", text)
