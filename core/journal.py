"""The journal's questions, and how an answer is read. `/journal` and `penny log` both ask them."""

import re
from dataclasses import dataclass

from core.errors import InputError

HOW_TO_ANSWER = "Say “skip” to pass over one, or “done” to finish early."

SCORE = r"(?P<score>-?\d{1,4}(?:[.,]\d{1,2})?)(?: ?(?:/|out of) ?(?P<scale>\d{1,3}))?"
_SCORED = re.compile(
    rf"(?:(?:mood|energy|about|around|maybe|probably|like|an?|it(?:['’]s| was| is)|i['’]d say|i think):? ){{0,3}}"
    rf"{SCORE}(?:-?ish)?(?:\W*$|[\s,.;:!–—-]+(?P<words>.+))",
    re.IGNORECASE | re.DOTALL,
)
_SCORED_LAST = re.compile(
    rf"(?P<words>.{{1,200}}?)[,.;:–—] (?:so |maybe |about |an? ){{0,2}}{SCORE}[.!]?", re.IGNORECASE
)
_UNDECIDED = re.compile(r"[1-5] ?(?:[-–]|or|to) ?[1-5]\b")
_SPELT = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_SPELT_FIRST = re.compile(rf"^(?:{'|'.join(_SPELT)})(?=$|[,.!]| out of)", re.IGNORECASE)
_NOTHING = re.compile(
    r"(?:skip|pass|next|no|nope|none|nothing|n/a|not really|not much|no (?:wins|blockers)|-|)"
    r"(?:,? (?:much|really|today|at all|special|major|thanks))?[.!]?",
    re.IGNORECASE,
)
_LEAVE = re.compile(
    r"/(?:cancel|stop)\b.*"
    r"|/?(?:(?:i['’]?m )?done|stop|cancel|quit|exit|enough|never ?mind|forget it|that['’]?s all)[.!]?",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Question:
    field: str
    text: str

    @property
    def is_scored(self) -> bool:
        return self.field in ("mood", "energy")

    def read(self, answer: str) -> dict[str, object]:
        """The part of an entry that `answer` gives."""
        if says_nothing(answer := answer.strip()):
            return {}
        if not self.is_scored:
            return {self.field: answer}
        if _UNDECIDED.match(answer):
            raise InputError(f"{self.field.capitalize()} is one number from 1 to 5. Which is nearer?")
        figured = _SPELT_FIRST.sub(lambda word: _SPELT.get(word[0].lower(), word[0]), answer)
        if not (found := _SCORED.fullmatch(figured) or _SCORED_LAST.fullmatch(figured)):
            return {f"{self.field}_text": answer}
        return {f"{self.field}_score": score_in(found, self.field), f"{self.field}_text": found["words"] or ""}


QUESTIONS = (
    Question("wins", "What went well today?"),
    Question("blockers", "What got in your way?"),
    Question("mood", "How was your mood, from 1 (low) to 5 (great)?"),
    Question("energy", "And your energy, from 1 (drained) to 5 (full)?"),
    Question("remember_tomorrow", "Anything to remember for tomorrow?"),
)


def says_nothing(answer: str) -> bool:
    return bool(_NOTHING.fullmatch(answer))


def leaves(answer: str) -> bool:
    return bool(_LEAVE.fullmatch(answer.strip()))


def score_in(found: re.Match[str], name: str) -> int:
    """From a match that holds `SCORE`."""
    if found["score"] not in _SPELT.values() or found["scale"] not in (None, "5"):
        raise InputError(f"{name.capitalize()} is a whole number from 1 to 5, so I did not write that down.")
    return int(found["score"])
