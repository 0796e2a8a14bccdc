"""Where a claim that mostly follows the page departs from it. A share of words alone would let these through."""

import re
from collections.abc import Iterator
from itertools import pairwise

from core.text import STOP_WORDS, fold, words
from nodes.grounding.alignment import Alignment
from nodes.grounding.chatter import PLEASANTRIES
from nodes.grounding.claims import Claim
from nodes.grounding.dates import MONTHS, WEEKDAYS, calendar_keys
from nodes.grounding.vocabulary import FILLER

_SUBORDINATE = re.compile(r"\b(?:which|who|where|because|after|before|when|despite|thanks to|with)\b")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|can|it|which|who|[a-z]{3,20}ed)\b")
_PLACE = re.compile(r"\b((?:in|on|at|under|behind|near|from) (?:the|an?|my|your) )([a-z]+)(?=[.,;!]|$)")
_NAMED = re.compile(r"\b((?:by|in|at|near|from|to) )([A-Z]\w+)")
_DAYS_OFF = re.compile(r"\b(?:except|closed|(?<=day )but|apart from)\b((?:[ ,]+(?:on|for|and|\w+days?)\b){1,9})")
_EVERY_DAY = re.compile(r"\b(?:every day|daily|(?:7|seven) days a week)\b")
_CLOSELY = 0.8


def departures(alignment: Alignment) -> Iterator[str]:
    yield from _added_clauses(alignment)
    yield from _replaced_words(alignment)
    yield from _wrong_days_off(alignment)


def _added_clauses(alignment: Alignment) -> Iterator[str]:
    """A clause of which the page has no word. In a free paraphrase that is usual, so the rest must follow closely."""
    claim, source = alignment.claim, alignment.source
    cuts = {clause.start for clause in claim.clauses} | {word.start() for word in _SUBORDINATE.finditer(claim.folded)}
    for start, end in pairwise([*sorted(cuts)[:40], len(claim.folded)]):
        own = [term for term in claim.terms_in(start, end) if term not in PLEASANTRIES and term[0] != "@"]
        # Two words without a verb are an item of a list, and no clause.
        fewest = 2 if _VERB.search(claim.folded, start, end) else 3
        if len(own) < fewest or any(map(source.forms, own)) or any(start <= f.start < end for f in claim.stated):
            continue
        rest = [bool(source.forms(term)) for term in claim.terms if term not in own]
        if sum(rest) >= _CLOSELY * len(rest):
            yield f'the source does not say "{claim.prose[start:end].strip(" ,;.!")}"'


def _replaced_words(alignment: Alignment) -> Iterator[str]:
    """One sentence has the whole claim, but for another name or place after the same words."""
    claim, source, best = alignment.claim, alignment.source, alignment.ranking[0]
    sentence = source.sentences[best]
    for form in (_NAMED, _PLACE):
        for lead, word in form.findall(claim.text)[:20]:
            term = fold(word)
            if term not in claim.terms or term in MONTHS or source.places(term)[[0, best]].any():
                continue
            rest = [other for other in claim.terms if other != term]
            if not rest or not all(source.places(other)[[0, best]].any() for other in rest):
                continue
            # The page may say it twice: "born in Leeds" here, and "born in England" there.
            if (source.places(term) & (alignment.relevance >= _CLOSELY * alignment.relevance[best])).any():
                continue
            for their_lead, theirs in form.findall(sentence.text):
                if their_lead == lead and _is_other(fold(theirs), claim):
                    yield f'the source has "{lead}{theirs}", not "{lead}{word}"'


def _is_other(word: str, claim: Claim) -> bool:
    return not any(word in known for known in (claim.keys, MONTHS, WEEKDAYS, STOP_WORDS, FILLER))


def _wrong_days_off(alignment: Alignment) -> Iterator[str]:
    claim = alignment.claim
    if _EVERY_DAY.search(claim.folded):
        theirs = _days_off(alignment.source.sentences[alignment.ranking[0]].folded)
        if theirs and theirs != _days_off(claim.folded):
            yield f'the source says otherwise: "{alignment.quote(alignment.ranking[0])}"'


def _days_off(text: str) -> set[str]:
    return {day for days in _DAYS_OFF.findall(text) for day in calendar_keys(days, set(words(days)))}
