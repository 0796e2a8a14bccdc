"""What a query asks for: its topic, whom and when it names, and whether it is only small talk."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from core.text import STOP_WORDS, sentences, stem, terms, words
from memory.recall.periods import Period, periods_in
from memory.schema import FactKind

MAX_CHARS = 2000
MAX_TERMS = 32
NAME = re.compile(r"(?<=[\w,] )(?:[A-Z][\w-]+|[a-z]+\d\w*)")

_ASKING = frozenset(
    terms(
        """tell told say said mention talk discuss chat ask remember recall remind know knew speak spoke happen
        conversation anything something everything thing stuff earlier ago ever us please kind type sort many much
        since regarding search memory"""
    )
)
_SMALL_TALK = frozenset(
    terms(
        """hi hello hey heya hiya howdy yo sup hola greetings welcome bye goodbye goodnight farewell ciao cheers penny
        good great nice cool fine awesome amazing lovely wonderful perfect excellent brilliant sweet glad happy funny
        interesting fair true well better best bad morning afternoon evening night day today tonight tomorrow later
        soon now long time back next still always never thanks thank thx ty appreciate sorry pardon ok okay k alright
        right sure yes yeah yep yup no nope nah not oh ah aw wow oops hmm hm um ugh lol haha hahaha hehe omg brb
        really quite pretty lot bit maybe enough exactly indeed totally absolutely definitely nothing anyway up out off
        go going gone get got gotta see hear meet look sound seem feel think hope wish want need let make take keep
        catch come try care mind worry problem matter sense help new like love don doesn didn isn won whats im u ur
        dear buddy mate friend everyone anyone one way agree understood test check wait around lately recently
        week weekend monday tuesday wednesday thursday friday saturday sunday enjoy ready busy alive awake ahead start
        kidding wonder guess mean say pleasure congratulations bless fantastic super neat gotcha noted yay hooray
        hilarious mistake apologies whatever"""
    )
)
_KINDS: dict[str, FactKind] = {
    **dict.fromkeys(terms("decide decision agreed settled chose"), "decision"),
    **dict.fromkeys(terms("threads unfinished pending"), "thread"),
}
_LOOKS_BACK = re.compile(
    r"\b(?:(?:did|have|had|was|were) (?:i|we)|(?:did|have) you (?:say|tell|told|said|suggest|recommend|find)"
    r"|what (?:i|we) (?:said|told|decided|discussed|talked)|what happened|remind me (?:what|about|of)"
    r"|(?:do|can) you (?:remember|recall)|do you know about (?:me|my)|(?:my|our) (?:decisions|open threads))\b",
    re.IGNORECASE,
)
_OWN_AFFAIRS = re.compile(
    r"\b(?:my|our|mine|ours|(?<!how )(?<!long )(?<!often )(?:do|am|are) (?:i|we))\b", re.IGNORECASE
)
_FRAME = re.compile(
    r"^.{0,60}?\b(?:tell|told|say|said|mention|mentioned|remember|recall|know|remind)(?: you| me)?(?: \w+)? about ",
    re.IGNORECASE,
)
_CHATTY = re.compile(r"\b(?:your?|how(?:['’]?s| is| are)|i['’]?m)\b", re.IGNORECASE)
_NAMES_ONE = re.compile(r"[a-z] (?!Penny)[A-Z]\w")
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|day|date|time))\b", re.IGNORECASE)
_QUESTION_WORD = re.compile(r"\W*(?:what|when|where|who|which|why|how|did|do|have|remind)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    text: str
    """What is embedded. "What did I tell you about" is left out, or it would find other questions of that form."""
    terms: tuple[str, ...]
    """What the keyword index is asked for."""
    topic: tuple[str, ...]
    """Those terms that are no small talk."""
    speakers: tuple[str, ...]
    periods: tuple[Period, ...]
    kinds: frozenset[FactKind]
    looks_back: bool
    """It asks what was said or done."""
    personal: bool
    """It is about the owner's affairs, or about someone in her memory."""
    asks_when: bool

    @property
    def small_talk(self) -> bool:
        return not self.topic and not self.looks_back

    @property
    def chatty(self) -> bool:
        """One word of substance amid small talk, as in "Sweet dreams", is more often an idiom than a topic."""
        amid_small_talk = len(self.terms) > len(self.topic) or bool(_CHATTY.search(self.text))
        return len(self.topic) == 1 and amid_small_talk and not self.personal and not _NAMES_ONE.search(self.text)

    @property
    def sweeping(self) -> bool:
        """It asks for all of a period or a kind, as "What did we decide last week?" does."""
        return self.looks_back and not self.topic and bool(self.periods or self.kinds or self.speakers)


def read_query(text: str, now: datetime, known: Sequence[str] = ()) -> Query:
    """`known` are the speakers in her memory. Of a very long text, the two ends are read."""
    if len(text) > MAX_CHARS:
        head, tail = text[: MAX_CHARS // 2], text[-MAX_CHARS // 2 :]
        text = f"{head.rpartition(' ')[0] or head} {tail.partition(' ')[2] or tail}"
    text = " ".join(text.encode(errors="replace").decode().split())
    periods, rest = periods_in(text, now)
    speakers = _named(rest, known)
    names = {stem(word) for speaker in speakers for word in words(speaker)}
    wanted = [term for term in dict.fromkeys(terms(rest)) if term not in _ASKING and term not in names]
    if len(wanted) > MAX_TERMS:
        wanted = wanted[: MAX_TERMS // 2] + wanted[-MAX_TERMS // 2 :]
    looks_back = bool(_LOOKS_BACK.search(text) or (speakers and re.match(r"(?i)what (?:did|does|was)\b", text)))
    kinds = {term: _KINDS[term] for term in wanted if looks_back and term in _KINDS}
    topic = [term for term in wanted if term not in _SMALL_TALK and term not in kinds]
    personal = bool(looks_back or speakers or _OWN_AFFAIRS.search(text))
    if personal and not (topic or periods or kinds) and _QUESTION_WORD.match(text) and "you" not in words(text):
        topic = wanted  # "Who is my best friend?" is made of the words of small talk, but is none.
    return Query(
        text=_FRAME.sub("", text) if looks_back else text,
        terms=tuple(wanted),
        topic=tuple(topic),
        speakers=speakers,
        periods=tuple(periods),
        kinds=frozenset(kinds.values()),
        looks_back=looks_back,
        personal=personal,
        asks_when=bool(_ASKS_WHEN.search(text)),
    )


def read_topic(text: str) -> list[str]:
    """The terms that say what a text is about."""
    return [term for term in terms(text) if term not in _ASKING and term not in _SMALL_TALK]


def _named(text: str, known: Sequence[str]) -> tuple[str, ...]:
    """In the order in which they come. A first name is enough."""
    said = [word for word in words(text) if word not in STOP_WORDS]
    first_names = {speaker: next(iter(words(speaker)), "") for speaker in known}
    named = [speaker for speaker, name in first_names.items() if name in said]
    return tuple(sorted(named, key=lambda speaker: said.index(first_names[speaker])))


def only_asks_back(text: str) -> bool:
    """Whether a message does no more than ask what she remembers."""
    if len(text) > 400 or not (_LOOKS_BACK.search(text) or _QUESTION_WORD.match(text)):
        return False
    telling = [sentence for sentence in sentences(text) if set(terms(sentence)) - _SMALL_TALK]
    return bool(telling) and all(
        (sentence.endswith("?") or _QUESTION_WORD.match(sentence))
        and (_LOOKS_BACK.search(sentence) or (_OWN_AFFAIRS.search(sentence) and _QUESTION_WORD.match(sentence)))
        and not re.search(r"\b(?:you|mention) that\b", sentence)  # "Did I tell you that we moved?" is news.
        for sentence in telling
    )
