"""Whether a statement repeats, corrects or closes something that is known.

Similarity cannot tell these apart, so the wording decides. In doubt, both statements stand.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.text import STOP_WORDS, stem, terms, words
from memory.facts import Entry
from memory.schema import FactRow
from nodes.grounding.languages import listed
from nodes.grounding.polarity import NEGATIONS
from nodes.history.statements import spelt_out, with_signs_spelt

_IDLE = (STOP_WORDS - listed("am he she his her was were will before after")) | listed(
    "actually really still now got longer anymore decided"
)
_ORDER_MATTERS = listed("than over from to before after instead prefer not s")  # The "s" of "my wife's boss".
_CHANGE = re.compile(
    r"\b(?:actually|correction|i meant|sorry|wrong|mistake|now|nowadays|these days|no longer|any ?more|instead"
    r"|after all|changed|moved|switched|replaced|quit|sold|turned|jetzt|eigentlich|nicht mehr|maintenant|en fait"
    r"|ahora|en realidad|ya no)\b"
)
_ADDS = re.compile(r"\b(?:also|too|as well|another|other|second|third|fourth|auch|aussi|tambien)\b")
_SETTLES = re.compile(
    r"\b(?:\w{2,30}[^\We]ed|found|got|bought|sold|done|over|chose|took|paid|sent|won|gave up|no longer|any ?more)\b"
)
_UNSETTLED = re.compile(r"\b(?:still|yet|not|never|nothing|almost|nearly)\b")
_DROPPED = re.compile(r"\b(?:no longer|any ?more)\b")
_ONE_OF_SEVERAL = frozenset(
    terms("""son daughter child kid baby brother sister sibling friend colleague neighbour neighbor cousin aunt uncle
    niece nephew grandson granddaughter grandchild cat dog pet hobby""")
)
_ONE_VALUE = frozenset(terms("favourite favorite name birthday address number email colour color size job"))
_ASIDE = re.compile(r"\b(?:actually|now|currently|just|these days) | (?:now|these days|actually)$", re.IGNORECASE)
_SLOT = re.compile(
    r"(?:(?:my|our) (?P<thing>.{1,60}?) (?:is|are)|(?:i|we)(?: have|['’]ve)? (?P<verb>live|moved|work|drive)"
    r"|(?P<who>(?:my|our) .{1,40}?) (?P<does>lives|moved|works|drives))"
    r" (?:(?P<link>called|named|in|to|at|on|for|as) )?(?P<article>an? |the )?(?P<value>.+)",
    re.IGNORECASE,
)
_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|ic|i)$")
_SAME_AS = {"moved": "live", "named": "called", "to": "in", "for": "at"}
_GIVEN_UP = re.compile(r"\b(?:instead of|rather than|, not) ([^,.;]{1,80})")


@dataclass(frozen=True)
class _Slot:
    """A statement of the form "my NAS | is a | Synology"."""

    about: tuple[str, ...]
    link: str
    shape: str
    value: tuple[str, ...]


def gist(text: str) -> list[str]:
    """The stems that two wordings of one fact share."""
    text = with_signs_spelt(spelt_out(text))
    text = re.sub(r"\bam (?=(?:\w{1,9} ){0,2}\w{1,30}ing\b)", "", text)
    said = words(re.sub(r"(?<=\w )([ads])$", r"letter\1", text))  # As in "vitamin D".
    return ["not" if word in ("no", "never") else stem(word) for word in said if word not in _IDLE] or said or [text]


def repeats(new: str, old: str) -> bool:
    ours, theirs = gist(new), gist(old)
    if ours == theirs or set(ours) != set(theirs):
        return ours == theirs
    return _ORDER_MATTERS.isdisjoint(words(new)) and sum(term.isdigit() for term in ours) < 2


def _slot(text: str) -> _Slot | None:
    if not (found := _SLOT.fullmatch(_ASIDE.sub("", text))) or "not" in gist(found["value"])[:1]:
        return None
    verb, link = ((word or "").lower() for word in (found["verb"] or found["does"], found["link"]))
    value = found["value"]
    first = value.split()[0]
    is_name = first != first.lower() and bool(link or found["article"] or not _NATIONALITY.search(first))
    shape = "figure" if first[0].isdigit() else "name" if is_name else "plain"
    about = (*terms(found["thing"] or found["who"] or ""), stem(_SAME_AS.get(verb, verb)))
    if shape == "figure":  # Its age does not correct its weight.
        about += tuple(term for term in terms(value)[1:2] if term != "year" and term.isalpha())
    link = _SAME_AS.get(link, link) or ("a" if found["article"] and shape == "plain" else "")
    return _Slot(about, link, shape, tuple(gist(value)))


def subject_of(text: str) -> str:
    found = _SLOT.fullmatch(_ASIDE.sub("", text))
    named = found and (found["thing"] or found["who"])
    return named or " ".join([word for word in words(text) if word not in STOP_WORDS][:4])


def corrects(new: FactRow, old: FactRow) -> bool:
    """Whether it is evident, with no model, that the two cannot both hold."""
    if new.project != old.project:
        return False
    ours, theirs = gist(new.text), gist(old.text)
    if ("not" in ours) != ("not" in theirs) and set(ours) - NEGATIONS == set(theirs) - NEGATIONS:
        return True
    later = spelt_out(max(new, old, key=lambda fact: fact.time).quote)
    if new.kind == "decision" and (given_up := _GIVEN_UP.search(spelt_out(new.text))):
        chosen = _GIVEN_UP.sub("", spelt_out(old.text))
        return old.time <= new.time and set(gist(given_up[1])) <= set(gist(chosen))
    this, that = _slot(new.text), _slot(old.text)
    if not this or not that or new.kind != old.kind or _ADDS.search(later):
        return False
    if (this.about, this.link) != (that.about, that.link) or set(this.value) <= set(that.value):
        return False
    if not _ONE_VALUE.isdisjoint(this.about) and _ONE_OF_SEVERAL.isdisjoint(this.about):
        return True
    if this.shape != that.shape:
        return False
    # "My NAS is noisy" and "my NAS is black" both hold, and a second son does not replace the first.
    needs_saying = (this.shape == "plain" and this.about != ("live",)) or not _ONE_OF_SEVERAL.isdisjoint(this.about)
    return not needs_saying or bool(_CHANGE.search(later))


def may_end(new: FactRow, old: FactRow) -> bool:
    """Whether the wording leaves room for a model's view that `new` corrects or closes `old`."""
    said = spelt_out(new.quote)
    if old.kind == "thread":
        return bool(_DROPPED.search(said) or (_SETTLES.search(said) and not _UNSETTLED.search(said)))
    related = not set(terms(f"{new.subject} {new.text}")).isdisjoint(terms(f"{old.subject} {old.text}"))
    return related and bool(_CHANGE.search(said)) and not _ADDS.search(said)


def repeated(new: FactRow, known: Sequence[FactRow]) -> FactRow | None:
    """The fact that already said this at that time. A decision that brings a new reason says more."""
    for old in known:
        stood = old.ended is None or new.time < old.ended
        says_more = new.reason and not repeats(new.reason, old.reason or "")
        if stood and _same_matter(new, old) and not says_more:
            return old
    return None


def entry_for(new: FactRow, known: Sequence[FactRow], nominated: Collection[int] = ()) -> Entry:
    """`nominated` are the facts that a model takes this one to end."""
    standing = [old for old in known if old.ended is None or new.time < old.ended]
    ends = [
        old.id
        for old in standing
        if corrects(new, old)
        or (old.id in nominated and may_end(new, old))
        or (_same_matter(new, old) and not old.reason)
    ]
    return Entry(new, ends)


def _same_matter(new: FactRow, old: FactRow) -> bool:
    same_kind = (new.kind == "decision") == (old.kind == "decision")
    return same_kind and new.project in (None, old.project) and repeats(new.text, old.text)
