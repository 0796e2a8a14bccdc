"""Whether a note that another agent saved answers a message. A note enters a prompt only as a labelled source."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from core.evidence import NOTE_ADDRESS, Page
from core.text import fold, terms
from memory.recall import RecalledNote
from memory.schema.notes import NoteRow
from nodes.planning.intent import follows_up, refers_back, subject_of
from nodes.services import Services
from nodes.state import ChatState

_NOTES = 3
_SHARE_OF_BEST = 0.75
_WORLDLY_COVERAGE = 0.76
_SURE_SCORE = 0.85
_POINTS_AT_NOTES = re.compile(r"\b(?:notes?|noted|saved)\b")


@dataclass(frozen=True)
class Noted:
    pages: list[Page] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)
    """By address, the question for which a note was saved, where the message asks that."""


async def from_notes(services: Services, state: ChatState, text: str, *, personal: bool, worldly: bool) -> Noted:
    """`worldly` is a question that the web should answer, unless a note was saved for that very one."""
    situation = state["situation"]
    found = await services.recall.notes(text, now=situation.now, private=state.get("mode") == "private")
    pointed_at = bool(_POINTS_AT_NOTES.search(fold(text)))

    def answers(note: RecalledNote) -> bool:
        if personal or pointed_at:
            return True
        return not worldly and (note.coverage >= _WORLDLY_COVERAGE or note.score >= _SURE_SCORE)

    found = [note for note in found if note.question or answers(note)][:_NOTES]
    if found := [note for note in found if note.score >= _SHARE_OF_BEST * found[0].score]:
        questions = {f"{NOTE_ADDRESS}{note.id}": note.question for note in found if note.question}
        return Noted([_page(note, situation.now) for note in found], questions)
    return Noted([_page(note, situation.now) for note in await _gone_on_about(services, state, text)])


async def _gone_on_about(services: Services, state: ChatState, text: str) -> list[NoteRow]:
    """The notes behind her last answer, if the message follows that up."""
    cited = [each.url.removeprefix(NOTE_ADDRESS) for each in state["situation"].last_sources if each.kind == "note"]
    if not cited or not follows_up(text):
        return []
    subject = set(subject_of(text))
    notes = await services.memory.notes.get([int(number) for number in cited if number.isdecimal()])
    return [note for note in notes if refers_back(text) or not subject or subject.intersection(terms(note.text))]


def _page(note: RecalledNote | NoteRow, now: datetime) -> Page:
    day = note.time.astimezone(now.tzinfo).date()
    title = f"Note saved by {note.author} on {day.day} {day:%B %Y}"
    return Page(url=f"{NOTE_ADDRESS}{note.id}", title=title, text=note.text, published=day, kind="note")
