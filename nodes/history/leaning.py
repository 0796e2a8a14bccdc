"""Which way the wording of an English statement leans, as a check on a model's verdict."""

import re

from core.text import words
from memory.schema import Valence
from nodes.history.statements import spelt_out

_FOND = (
    "love|loved|loving|like|liked|enjoy|enjoyed|enjoying|adore|prefer|fancy|miss|into|fan|keen on|fond of|interested in"
    "|(?:obsessed|in love) with|(?:passionate|crazy|mad|excited|care) about|(?:hooked|big) on|addicted to|fascinated by"
)
_AVERSE = (
    "hate|hated|dislike|disliked|detest|loathe|despise|avoid|dread|(?:sick|tired) of|(?:fed up|done|bored) with"
    "|gone off|went off"
)
_GOOD = "favou?rites?|(?:is|are|was|s) (?:the best|great|amazing|awesome|wonderful|brilliant|fantastic|delicious|fun)"
_BAD = (
    "(?:is|are|was|s) (?:the worst|awful|terrible|boring|disgusting|gross|overrated|annoying|horrible)"
    "|(?:bores?|annoys?|disgusts?) me|sucks?|not for me|not my thing|least favou?rites?"
)
_FILLERS = re.compile(r"\b(?:really|so|just|absolutely|totally|very|pretty|actually|also|still|quite|truly) ")
_SIGN = re.compile(
    rf"\b(?:(?P<cannot>can not (?:stand|bear|abide))|(?P<always>can not (?:get enough|live without|resist))"
    rf"|(?P<bad>{_BAD})|(?P<good>{_GOOD})|(?P<fond>{_FOND})|(?P<averse>{_AVERSE}))\b"
)
_HELPING = (
    "am|are|have|do|did|not|no|longer|never|always|now|been|a|an|big|huge|much|of|that|too|both|all|to|getting|got"
    "|started|come|grown|kind|sort|[a-z]{3,20}ly"
)
# The owner is the one who feels it: not "my kids love", "I would like", "I used to love" or "it looks like".
_BY_THE_OWNER = re.compile(rf"(?:^|\b(?:i|we|and|but) )(?P<between>(?:(?:{_HELPING}) ){{0,6}})$")
_DENIAL = re.compile(r"\b(?:not|no|never|hardly)\b")
_SET_AGAINST = re.compile(r"\b(?:than|over|except|unlike|instead|but|because|when|while)\b")
_NEW_CLAUSE = re.compile(r"\b(?:i|we|is|are|was|has|have)\b")
_PRONOUN = re.compile(r"\b(?:it|them)\b")


def _plain(text: str) -> str:
    return _FILLERS.sub("", " ".join(words(spelt_out(text))))


def _signs(plain: str) -> list[tuple[re.Match[str], Valence | None]]:
    """Each word of opinion, with what it says of the owner's present view."""
    found: list[tuple[re.Match[str], Valence | None]] = []
    for sign in _SIGN.finditer(plain):
        before, liked = plain[: sign.start()], sign.lastgroup in ("always", "good", "fond")
        if sign.lastgroup in ("good", "bad"):
            ours = not sign[0].startswith("favo") or bool(re.search(r"\b(?:my|our) (?:all time |new )?$", before))
            denied = bool(_DENIAL.search(" ".join(before.split()[-2:])))
        else:
            subject = _BY_THE_OWNER.search(before)
            ours, denied = bool(subject), bool(subject and _DENIAL.search(subject["between"]))
        if not ours or (denied and not liked):  # "I don't hate it" is no liking.
            found.append((sign, None))
        else:
            found.append((sign, "like" if liked and not denied else "dislike"))
    return found


def has_opinion(sentence: str) -> bool:
    return any(valence for _, valence in _signs(_plain(sentence)))


def leaning(sentence: str, topic: str) -> Valence | None:
    """What the sentence says of the topic, if its wording shows that."""
    plain = _plain(sentence)
    if not (place := re.search(rf"\b{re.escape(_plain(topic))}\b", plain)):
        return None
    signs = _signs(plain)
    after = [(sign, valence) for sign, valence in signs if sign.start() >= place.end()]
    for sign, valence in after:
        is_said_of_it = sign.lastgroup in ("good", "bad") and plain[place.end() : sign.start()].strip() in ("", "is my")
        if is_said_of_it or _PRONOUN.match(plain[sign.end() :].lstrip()):  # "…, but now I hate it."
            return valence
    before = [(sign, valence) for sign, valence in signs if sign.end() <= place.start()]
    if not before:
        return next((valence for sign, valence in after[:1] if sign.lastgroup in ("good", "bad")), None)
    sign, valence = before[-1]
    between = plain[sign.end() : place.start()]
    if _DENIAL.search(between):  # "I like tea, not coffee."
        return "dislike" if valence == "like" and between.split()[-1] == "not" else None
    compared = _SET_AGAINST.search(between) or (sign[0] == "prefer" and " to " in between[1:])
    onwards = between + place[0] + " is" * plain.startswith((" is ", " are ", " was ", " has "), place.end())
    moved_on = _NEW_CLAUSE.search(between.partition(" and ")[2] if sign.lastgroup in ("good", "bad") else onwards)
    return None if compared or moved_on else valence
