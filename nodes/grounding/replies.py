"""A yes or a no says nothing alone. It asserts or denies what the question asked."""

import re
from dataclasses import dataclass

from core.text import sentences

_REPLY = re.compile(
    r"\W{0,9}(?:(?:sadly|unfortunately|i['’]m afraid),? )?"
    r"(?:(?P<no>no|nope|not|(?:absolutely|definitely|certainly) not)|yes|yep|yeah|yup|absolutely|definitely"
    r"|(?:(?:sure|of course),? )?(?:they are|it is|it does|you can))(?= ?[,.!;:—–]| - |$)",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?:(?:and|so|but|also|ok|okay|hey|hi|penny|thanks),? ){0,3}(?:do you know (?:if|whether)"
    r"|is it true that|is|are|was|were|do|does|did|has|have|can|could|may|will) (?!you\b)(.{2,300}?)[?.! ]{0,9}",
    re.IGNORECASE,
)
_PERMISSION = re.compile(r"(?:i|we) (?:bring|take) (\w+(?: \w+)?)", re.IGNORECASE)
_NO_PLAIN_CHOICE = re.compile(r"\b(?:or|not|never)\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:i|we|worth|good|ok|okay)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    affirms: bool
    statement: str
    """What a yes would mean."""
    is_advice: bool
    """The question asks for a judgement ("Do I need boots?"), which a page need not spell out."""


def reply(sentence: str, told: str) -> Reply | None:
    """If the sentence opens with yes or no, and the last line of `told` asks a question that takes one."""
    if not (word := _REPLY.match(sentence)):
        return None
    asked = sentences(told.strip().rpartition("\n")[2])
    # With two questions there is no telling which is answered.
    questions = [text for text in asked if text.endswith("?")] or asked[-1:]
    if len(questions) != 1 or not (question := _QUESTION.fullmatch(questions[0])):
        return None
    if _NO_PLAIN_CHOICE.search(question[1]):
        return None
    return Reply(not word["no"], _PERMISSION.sub(r"\1 allowed", question[1]), bool(_PERSONAL.search(question[1])))
