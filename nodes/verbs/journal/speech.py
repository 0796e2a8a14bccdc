"""Which plain sentences are meant for the journal."""

import re

from nodes.verbs.journal.days import DAY_NAME

_LONGEST_QUESTION = 120
_BOOK = r"(?:journal|diary)"
_MINE = rf"(?:my|the(?! {_BOOK}(?: entry)?\?)|(?P<whose>today|yesterday)['’]s) {_BOOK}"
_WHEN = rf"(?:(?: (?:for|from|on|of))? (?P<day>{DAY_NAME}))?"
_PUT = r"(?:add|put|write|note|log|record|save|jot)(?: (?:this|that|the following|an entry|a note))?(?: down)?"
_INTO = r"(?:to|in|into)"
_WRITES = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"{_PUT} {_INTO} {_MINE}(?: entry)?{_WHEN}(?: ?[:\n]|,(?! or )|\. | [-–—] | that )(?P<entry>.+)",
        rf"for {_MINE}{_WHEN} ?[:\n](?P<entry>.+)",
        r"(?:log|record) (?:my |an? )?(?P<entry>(?:mood|energy)(?: as| at|:)? \d(?![\d:]).*|(?:win|blocker): .+)",
        rf"{_PUT} {_INTO} my {_BOOK}{_WHEN} (?P<entry>(?:i|we|mood|energy|wins?|blocked)\b.+)",
        rf"(?:(?:new )?{_BOOK}(?: entry| this)?{_WHEN} ?:|dear {_BOOK}[,:\n])(?P<entry>.+)",
        rf"(?:add|put|note|log|record) (?!(?:this|that|it|an entry|something) {_INTO} )"
        rf"[\"“]?(?P<entry>.{{1,500}}?)[\"”]? {_INTO} my {_BOOK}{_WHEN}(?:,? please)?[.!?]?",
    )
)
_SHOW = r"(?:(?:show|give|read|tell)(?: me)? |open |what(?:['’]s| is| are) )"
_FEELING = r"(?:moods?|energy(?: levels?)?)(?: and (?:my )?(?:mood|energy))?"
_LATELY = r"(?: (?:lately|recently|this month|(?:over |in |for )?the (?:last|past) (?:month|30 days|few weeks)))?"
_ASKS = tuple(
    (action, re.compile(rf"(?:{pattern})(?:,? please)?[.!?]*", re.IGNORECASE))
    for action, pattern in (
        ("read", rf"{_SHOW}(?:in )?{_MINE}(?: entry)?{_WHEN}"),
        ("read", rf"what did i (?:(?:write|put|log|note) in {_MINE}|journal){_WHEN}"),
        ("read", rf"what did i (?:write|put|log|note)(?: on)? (?P<day>{DAY_NAME}) in my {_BOOK}"),
        ("read", rf"(?:how|what) was my {_FEELING}(?: on)? (?P<day>{DAY_NAME})"),
        ("trends", rf"how(?:['’]s| has| have| is| are) my {_FEELING}(?: been)?(?: trending| doing)?{_LATELY}"),
        ("trends", rf"{_SHOW}?(?:my (?:{_FEELING}|{_BOOK})|mood|{_BOOK}) trends?{_LATELY}"),
        ("trends", rf"how have i been feeling{_LATELY}|what keeps blocking me|{_SHOW}my recurring blockers"),
        ("review", rf"(?:{_SHOW}|(?:let['’]s )?do |time for |run )?(?:my |our )?weekly (?:{_BOOK} )?review"),
        ("review", r"(?:(?:give|show) me|(?:let['’]s )?do) (?:a|the) weekly review|review my week|how was my week"),
        ("review", rf"how(?:['’]s| has| have| was) my {_FEELING}(?: been)? this week"),
        ("review", r"what (?:were|are) my (?:wins|blockers)(?: and (?:wins|blockers))? this week"),
    )
)
_WANTS_ASKING = re.compile(
    rf"(?:(?:let['’]s|can we|i(?: want|['’]d like) to|time to) (?:journal|(?:write in|do) my {_BOOK})"
    rf"|(?:add to|write in|start) my {_BOOK}|(?:start|make|add) a(?: new)? {_BOOK} entry|log my day)[.!?:]*",
    re.IGNORECASE,
)


def request_in(text: str) -> dict[str, object] | None:
    """The verb's arguments."""
    for pattern in _WRITES:
        if (found := pattern.fullmatch(text)) and found["entry"].strip():
            return {"action": "write", "date": _day(found), "entry": found["entry"].strip()}
    for action, pattern in _ASKS if len(text) <= _LONGEST_QUESTION else ():
        if found := pattern.fullmatch(text):
            return {"action": action, "date": _day(found)}
    return None


def wants_the_questions(text: str) -> bool:
    return bool(_WANTS_ASKING.fullmatch(text))


def _day(found: re.Match[str]) -> str:
    groups = found.groupdict()
    return groups.get("day") or groups.get("whose") or ""
