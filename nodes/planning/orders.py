"""Whether a message may be an order, and how much of it is the owner's own."""

import re

from core.text import fold
from nodes.planning.intent import is_pasted, own_words, without_preamble

_POLITE = re.compile(r"\b(?:can|could|would|will) you\b")
_CURIOUS = re.compile(r"\b(?:know|heard|idea|wonder)")
_OPENS_A_QUESTION = re.compile(
    r"(?:wh(?:at|ich|om?|ose|en|ere|y)|how|is|are|was|were|does|did|can|could|should|will|would|has|have|name|compare"
    r"|define|describe|do(?! (?:it|that|this|so|as|what)\b))\b"
)
_HANDS_OVER = re.compile(
    r"(?:\b(?:this|these|following|wrote|writes|sent|says|said|reads|e?mail|letter|message|from)\b[^:\n]{0,60}:\s+"
    r"|^> ?|[\"“])(?=(?:[^\s\"”]+\s+){5})",
    re.IGNORECASE | re.MULTILINE,
)


def may_be_an_order(text: str) -> bool:
    """For what is worded like a question: "could you jot that down?", "do it", "shout when it moves"."""
    request = without_preamble(text)
    preamble = fold(text.removesuffix(request))
    if own_words(text) != request or _CURIOUS.search(preamble) or _OPENS_A_QUESTION.match(fold(request)):
        return False
    return bool(_POLITE.search(preamble)) or not re.search("[?？؟]", request)


def own_part(text: str) -> str:
    """What stands before a text that is pasted, quoted or forwarded. Doubt only costs a question, so it errs short."""
    if handed_over := _HANDS_OVER.search(text):
        return text[: handed_over.end()]
    return text.partition("\n")[0] if is_pasted(text) else text


def holds_others_words(text: str) -> bool:
    return is_pasted(text) or own_part(text) != text
