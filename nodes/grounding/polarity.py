"""Whether two clauses about the same thing disagree: one denies it, or says the opposite."""

import re

from core.text import STOP_WORDS, stem, words
from nodes.grounding.dates import WEEKDAYS
from nodes.grounding.languages import listed
from nodes.grounding.vocabulary import ALIKE, FILLER, OPPOSED

NEGATIONS = listed(
    """not no never none neither nor cannot nobody nothing without except nicht kein keine keinen keiner nie niemals
    ohne außer pas jamais aucun aucune sans sauf nunca ningún ninguna excepto non não niet geen не нет"""
)
# Each of these can say "not" in other words, so a clause with one is no plain affirmation.
_DOUBTFUL = listed(
    """refuse refused decline declined deny denied reject rejected fail failed lack lacks lacked unable unknown ban
    banned prohibited forbidden against free closed avoid only rarely hardly unlikely instead yet stopped until if
    help try tried hope plan plans planned would"""
)
_NO_DENIAL = re.compile(
    r"\bnot (?:only|just|until|least)\b|\bno(?:\.? ?\d|,| doubt| (?:more|less|fewer|later) than)|\bor not\b|\bnon-"
    r"|不仅|不过|不同|不少|非常|未来|无论"
)
_OTHER_NOT = re.compile(r"\b(?:(?:wo|ca|[a-z]{2,6})n['’]t|no longer)\b")
_UNSPACED_NEGATION = re.compile("没有|[不没未无]")
_REACH = 2


def _meaningful(clause: str) -> list[str]:
    clause = _UNSPACED_NEGATION.sub(" not ", _OTHER_NOT.sub(" not ", _NO_DENIAL.sub(" ", clause)))
    return [word for word in words(clause) if word in NEGATIONS or not (word in STOP_WORDS or word in FILLER)]


def _denied(clause: list[str]) -> set[str]:
    """The stems that a negation governs: those just after it or, where it ends the clause, just before."""
    found: set[str] = set()
    for index, word in enumerate(clause):
        if word in NEGATIONS:
            first, *rest = clause[index + 1 : index + 1 + _REACH] or clause[max(index - 1, 0) : index] or [word]
            # "No rain on Saturday" denies the rain, and only "not on Saturday" the day.
            found.update([first], (other for other in rest if other not in WEEKDAYS))
    return {stem(word) for word in found - NEGATIONS}


def _with_synonyms(stems: set[str]) -> set[str]:
    return stems | {stem(word) for root in stems for word in ALIKE.get(root, ())}


def contradicts(said: str, read: str) -> bool:
    """Both are folded clauses."""
    ours, theirs = _meaningful(said), _meaningful(read)
    our_stems, their_stems = set(map(stem, ours)), set(map(stem, theirs))
    we_deny, they_deny = _denied(ours), _denied(theirs)
    for root in our_stems - _with_synonyms(their_stems):
        if opposites := set(map(stem, OPPOSED.get(root, ()))) & their_stems - our_stems:
            return (root in we_deny) == bool(opposites & they_deny)
    if bool(we_deny) == bool(they_deny):
        return False
    denied, plain = (we_deny, theirs) if we_deny else (they_deny, ours)
    doubtful = _DOUBTFUL.intersection(plain) - set(ours if we_deny else theirs)
    return not doubtful and not _with_synonyms(denied).isdisjoint(map(stem, plain))
