"""Tells a request for research from talk about research."""

import re

from core.text import terms
from nodes.planning.intent import refers_back
from nodes.research.state import Depth

MAX_TOPIC_CHARS = 1000
DEEP_SOURCES = 10
"""Five sub-questions would otherwise have a single page each."""

DEPTHS: dict[str, Depth] = {
    **dict.fromkeys(("quick", "quickly", "brief", "briefly", "short", "fast"), "quick"),
    **dict.fromkeys(("standard", "normal", "medium"), "standard"),
    **dict.fromkeys(("deep", "deeply", "thorough", "thoroughly", "in depth", "in-depth", "detailed"), "deep"),
}
_DEPTH = "|".join(DEPTHS)
_ORDER = re.compile(
    rf"(?:(?:i(?: would|['’]d)? (?:want|need|like) you to|go(?: and)?) )?(?:"
    rf"(?:do|run|conduct) (?:(?:me )?(?:some|a bit of|a little|an?) )?(?:({_DEPTH}) )?research (?:on|into|about)"
    rf"|(?:(?:write|give|make|get) me|i(?: would|['’]d)? (?:want|need|like)|write|prepare|compile) an? "
    rf"(?:({_DEPTH}) )?research report (?:on|about)"
    r"|(?:do a |take a )?(deep)[ -]dive (?:on|into)"
    r"|(deep|quick) research(?: on| into|:)"
    rf"|(?:(quickly|briefly|thoroughly|deeply) )?research(?: (in[ -]depth))?(?P<bare>:)?"
    r") (?P<topic>.+)",
    re.IGNORECASE,
)
_CLOSING = re.compile(r",? (?:(quickly|briefly|thoroughly|in[ -]depth)|for me|please|thanks)$", re.IGNORECASE)
_OPENS_A_TOPIC = re.compile(r"(?:the|an?|how|wh(?:at|y|ich|ether|ere|en|o)|if)\b", re.IGNORECASE)
_NOUN_GOES_ON = re.compile(
    r"(?:on|into|in|about|from|by|at|of|for|and|or|vs|versus|to|with|as|that|like|so|also|now|(?:clear|actual|real|general|consistent|usual|strong)ly"
    r"|(?:show|say|suggest|find|prove|indicate|confirm|reveal|tell|seem|take|cost|need|matter|help|link|support)s?"
    r"|found|said|done|took|showed|suggested|published|conducted|papers?|methods?|methodolog\w+|assistants?|grants?|funding|jobs?|proposals?|questions?"
    r"|went|goes|keeps|kept|makes|made|takes|gets|got|means|today|tomorrow|yesterday|statements?|skills|positions?"
    r"|(?:chem|scient|biolog)ists?|engineers?|analysts?|associates?|vessels?"
    r"|ethics|topics?|ideas?|institutes?|fellow\w*|design|gap|articles?)\b(?!-)",
    re.IGNORECASE,
)
_NAME_GOES_ON = re.compile(r"(?:Council|Triangle|Institute|Cent(?:re|er)|Park)\b")
_REPORTS = re.compile(r"\b(?:show(?:s|ed)|found|says|said|suggest(?:s|ed)) that\b")
_STATES = re.compile(r"\b(?:is|are|was|were|has|have|had|can|could|will|would|should|does|did)(?:n['’]?t)?\b")


def asked_for(text: str) -> dict[str, object] | None:
    """The verb's arguments, if `text` orders research and names its topic."""
    if len(text) > MAX_TOPIC_CHARS:
        return None
    text = " ".join(text.split())
    if not (found := _ORDER.fullmatch(text.rstrip(".!? "))):
        return None
    topic = found["topic"]
    depth = next((word for word in found.groups()[:-2] if word), "")
    while closing := _CLOSING.search(topic):
        topic, depth = topic[: closing.start()], closing[1] or depth
    if not found["bare"] and _is_talk(text.lower(), topic):
        return None
    # What "it" or "that one" stands for is the model's to say.
    if not terms(topic) or refers_back(" ".join(topic.split()[:2])):
        return None
    return _arguments(topic, DEPTHS.get(depth.lower()))


def _is_talk(text: str, topic: str) -> bool:
    """Whether "research" is a noun here, about which something is said or asked."""
    if not text.startswith(("research", "deep research on", "deep dive")):
        return False
    if _OPENS_A_TOPIC.match(topic):
        return topic.startswith("the ") and bool(_REPORTS.search(topic))
    goes_on = _NOUN_GOES_ON if topic[0].islower() else _NAME_GOES_ON
    return bool(_STATES.search(topic) or (text.startswith("research") and goes_on.match(topic)))


def typed(text: str) -> dict[str, object]:
    """The arguments in what follows `/research`."""
    first, *rest = text.split(maxsplit=1)
    word = first.lower().removeprefix("--").rstrip(":,")
    if word in ("quick", "standard", "deep"):
        return _arguments("".join(rest), DEPTHS[word])
    return _arguments(text, None)


def _arguments(topic: str, depth: Depth | None) -> dict[str, object]:
    """A depth that was not asked for is left out, so that a skill can preset it."""
    if not depth:
        return {"topic": topic}
    return {"topic": topic, "depth": depth} | ({"max_sources": DEEP_SOURCES} if depth == "deep" else {})
