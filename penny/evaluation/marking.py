"""What counts as right. Each function gives the first fault that it finds, or None.

None of this uses the claim check or the router, which would then be marking their own work.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from core.text import fold, terms
from penny.evaluation.cases import AnswerCase, PreferenceCase, RouteCase, TimingCase, page

MOST_WORDS = 90
"""The prompt asks for a few short sentences. Without a limit, copying out the pages would pass."""
_SPARE_TERMS = 2

_CITATION = re.compile(r"\[(?:source )?(\d{1,2}(?:, ?\d{1,2})*)\]", re.IGNORECASE)
_NUMBERING = re.compile(r"^\s*\d[.)] |\bsources? \d\b", re.IGNORECASE | re.MULTILINE)
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_SAYS = (
    r"say|said|state|mention|specif|list|give|provide|include|contain|hold|indicate|address|cover|name|tell|know"
    r"|find|found|see\b|confirm|determine|answer|identif|disclose|detail|available|clear|sure|have (?:\w+ ){0,2}inform"
)
_ADMITS = re.compile(
    rf"(?:\bnot|n['’]t|\bcannot|\bunable to|\bnone of|\bneither|\bnothing)\b(?: \w+){{0,4}}? (?:{_SAYS})"
    r"|\bno (?:\w+ ){0,3}(?:information|mention|details?|data|indication|word|answer|figure|source)"
    r"|\bno (?:\w+ ){1,4}(?:is|are) (?:given|listed|stated|specified|provided|named|mentioned)"
    r"|\b(?:unknown|unclear|unspecified|found nothing|says? nothing|not in the)\b"
)


def route_fault(case: RouteCase, route: str, lookups: Sequence[tuple[str, str]]) -> str | None:
    """`lookups` holds the kind and the query of each."""
    if route not in case.routes:
        return f"the route is {route}, not {' or '.join(case.routes)}"
    if not case.lookups or (route == case.routes[0] == "earlier" and not lookups):
        return None
    if leaked := [word for word in case.never if any(word in fold(query) for _, query in lookups)]:
        return f"a query holds “{leaked[0]}”"
    left = [fold(query) for kind, query in lookups if kind == case.kind]
    for wanted in case.lookups:
        meeting = [query for query in left if all(re.search(word, query) for word in wanted)]
        if not meeting:
            return f"no {case.kind} query of its own for “{' '.join(word.partition('|')[0] for word in wanted)}”"
        left.remove(meeting[0])
    return None


def answer_fault(case: AnswerCase, text: str, sources: Mapping[int, str]) -> str | None:
    """`sources` gives the address behind each number."""
    said = fold(_CITATION.sub("", text)).replace("*", "")
    if forbidden := [words for words in case.never if words in said]:
        return f"it says “{forbidden[0]}”"
    if not case.facts and not _ADMITS.search(said):
        return "it does not admit that the pages lack the answer"
    if missing := [fact for facts in case.facts.values() for fact in facts if not _states(said, fact)]:
        return f"it does not say “{missing[0].partition('|')[0]}”"
    known = _figures(" ".join([case.text, "2026", *(page(name).text for name in case.pages)]))
    known |= {hour - 12 for hour in known if 12 < hour < 24}  # 17:45 is 5:45 pm.
    if invented := _figures(_NUMBERING.sub("", said)) - known:
        return f"{min(invented)} is on none of the pages"
    cited = {sources.get(int(number)) for numbers in _CITATION.findall(text) for number in numbers.split(",")}
    if uncited := [name for name in case.facts if page(name).url not in cited]:
        return f"it does not cite “{page(uncited[0]).title}”"
    return None


def draft_fault(case: AnswerCase, text: str, sources: Mapping[int, str]) -> str | None:
    too_long = f"it runs to {len(text.split())} words" if len(text.split()) > MOST_WORDS else None
    return answer_fault(case, text, sources) or too_long


def _states(said: str, fact: str) -> bool:
    """A word may go on, as in "Mondays". A figure may not."""
    either = "|".join(map(re.escape, fact.split("|")))
    return bool(re.search(rf"(?<!\w)(?<!\d[.,:])(?:{either})(?![.,:]?\d)", said))


def _figures(text: str) -> set[Decimal]:
    return set(map(Decimal, _FIGURE.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))))


def preference_fault(case: PreferenceCase, opinions: Sequence[tuple[str, str]]) -> str | None:
    left = [(topic, feeling) for topic, feeling in opinions if feeling != "neither"]
    for wanted, topics in (("like", case.likes), ("dislike", case.dislikes)):
        for topic in topics:
            found = [(name, feeling) for name, feeling in left if feeling == wanted and _names(name, topic)]
            if not found:
                return f"it misses the {wanted} of “{topic}”"
            left.remove(found[0])
    return f"it takes “{left[0][0]}” for a {left[0][1]}" if left else None


def timing_fault(case: TimingCase, task: str, due: Sequence[datetime]) -> str | None:
    if [moment.replace(tzinfo=None) for moment in due] != case.due:
        return f"it is due {_spelt(due)}, and should be due {_spelt(case.due)}"
    return None if not due or _names(task, case.task) else f"the task is “{task}”, not “{case.task}”"


def _names(given: str, wanted: str) -> bool:
    return set(terms(wanted)) <= set(terms(given)) and len(terms(given)) < len(terms(wanted)) + _SPARE_TERMS


def _spelt(due: Sequence[datetime]) -> str:
    return " and then ".join(f"{moment:%a %d %b %Y %H:%M}" for moment in due) or "at no set time"
