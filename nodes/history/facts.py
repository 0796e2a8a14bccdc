"""Facts, decisions, open threads and insights. The model points at them, and the owner's own words are stored."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from core.errors import ModelError
from core.text import fold, shorten, terms, words
from memory.backlog import Said
from memory.facts import Entry
from memory.schema import FactKind, FactRow
from nodes.grounding.languages import language
from nodes.history.corrections import entry_for, repeated, repeats, subject_of
from nodes.history.prompting import prompt
from nodes.history.state import Findings, HistoryState
from nodes.history.statements import Statement, holds, project_of, quoted_by, spelt_out, tidied, with_reason
from nodes.outages import decided
from nodes.services import Services

MAX_NOTES = 6

_SHOWN_FACTS = 6
_SHOWN_THREADS = 8
_SUBJECT_CHARS = 60
_OWN = re.compile(r"\b(?:i|me|my|mine|we|us|our)\b")
_SOUNDS_LIKE: dict[FactKind, re.Pattern[str]] = {
    "decision": re.compile(
        r"\b(?:decid|decision|cho[os]|pick|settl|opt(?:ed|ing)|agreed|(?:go|going|went|stick\w*) (?:with|for)|let'?s"
        r"|will\b|going to|switch|instead)|'ll\b"
    ),
    "thread": re.compile(
        r"\b(?:(?:look|search|hunt|wait|shopp|apply|sav|train|study|prepar)ing|trying|planning|plan to|working on"
        r"|thinking (?:of|about)|considering|(?:need|have|want|hope|got|going) to|need an?|must|still|yet)\b"
    ),
    "insight": re.compile(
        r"\b(?:call me|answers?|repl(?:y|ies)|respon\w+|you|explain\w*|explanations?|speak|talk|tone|brief|concise"
        r"|emojis?|bullets?|jargon|metric|units)\b"
    ),
}


class Note(BaseModel):
    quote: str
    kind: FactKind
    subject: str = ""
    reason: str = ""
    ends: int = 0


class Notes(BaseModel):
    # Stops a small model that would repeat itself, without refusing a longer list from a server that allows one.
    notes: list[Note] = Field(json_schema_extra={"maxItems": MAX_NOTES})


async def extract_facts(services: Services, state: HistoryState) -> HistoryState:
    if state["problem"] or not (found := state.get("findings")) or not found.stated:
        return {}
    if not await services.memory.backlog.read(found.said.item):  # Erased words must not reach the run log anew.
        return {"findings": None}
    text = "\n".join(dict.fromkeys(statement.sentence for statement in found.stated))
    known = await services.memory.facts.current(private=(await services.model.status()).local)
    shown = await asyncio.to_thread(_relevant, known, found.said)
    listing = "\n".join(f"{number}. ({fact.kind}) {shorten(fact.text, 160)}" for number, fact in enumerate(shown, 1))
    try:
        reply = await decided(
            services.model, prompt("learn_facts", text=text, known=listing or "None."), Notes, "facts"
        )
    except ModelError as error:
        return {"problem": str(error)}
    if not reply:
        return {"findings": replace(found, choked=True)}
    known = await services.memory.facts.all()  # The model took its time, and /remember may have added one.
    entries = await asyncio.to_thread(_entries, reply.notes[:MAX_NOTES], found, known, shown)
    return {"findings": replace(found, entries=entries, consulted=[fact.id for fact in shown])}


def _relevant(known: Sequence[FactRow], said: Said) -> list[FactRow]:
    """What the message might correct or close. A thread is often closed in quite other words than opened it."""
    wanted = set(terms(said.text))
    standing = [fact for fact in known if not fact.ended and fact.time <= said.time]
    standing.sort(key=lambda fact: len(wanted.intersection(terms(f"{fact.subject} {fact.text}"))), reverse=True)
    threads = [fact for fact in standing if fact.kind == "thread"]
    return [fact for fact in standing if fact.kind != "thread"][:_SHOWN_FACTS] + threads[:_SHOWN_THREADS]


def _entries(notes: list[Note], found: Findings, known: list[FactRow], shown: list[FactRow]) -> list[Entry]:
    entries: list[Entry] = []
    for note, statement in _located(notes, found.stated):
        fact = _fact(note, statement, found)
        if not words(fact.text) or repeated(fact, known) or any(repeats(fact.text, e.fact.text) for e in entries):
            continue
        entry = entry_for(fact, known, [shown[note.ends - 1].id] if 0 < note.ends <= len(shown) else [])
        if entry.ends or _is_about_the_owner(fact, found):
            entries.append(entry)
    return entries


def _located(notes: list[Note], stated: list[Statement]) -> Iterator[tuple[Note, Statement]]:
    for note in notes:
        for statement in quoted_by(note.quote, stated):
            yield note, statement


def _fact(note: Note, statement: Statement, found: Findings) -> FactRow:
    said = found.said
    kind, text, reason, quote = note.kind, tidied(statement.text), None, statement.sentence
    if kind != "fact" and language(said.text) == "en" and not _SOUNDS_LIKE[kind].search(spelt_out(quote)):
        kind = "fact"
    if kind == "decision":
        text, reason = with_reason(text)
        if not reason and (given := _reason(note, statement, found.stated)):
            reason, quote = given, quote if holds(quote, given) else said.text
    return FactRow(
        kind=kind,
        origin="penny",
        subject=_subject(note.subject, quote) or subject_of(text),
        text=text,
        reason=reason,
        quote=quote,
        message_id=said.item.message_id,
        project=project_of(quote) or project_of(said.text),
        time=said.time,
    )


def _reason(note: Note, statement: Statement, stated: list[Statement]) -> str | None:
    """The model's choice of a reason, if it is another statement of the message."""
    return next((tidied(other.text) for other in quoted_by(note.reason, stated) if other != statement), None)


def _subject(proposed: str, quote: str) -> str:
    """A label in the model's words, unless it brings a name or a figure of its own."""
    label = " ".join(proposed.split())
    foreign = [word for word in re.findall(r"\w+", label) if not holds(quote, word)]
    plain = all(word.isalpha() and word == fold(word) for word in foreign)
    return label if plain and len(label) <= _SUBJECT_CHARS else ""


def _is_about_the_owner(fact: FactRow, found: Findings) -> bool:
    """A remark about the world is not, and neither is one that was just taken as a like or a dislike."""
    if fact.kind != "fact":
        return True
    if any(holds(fact.text, topic) for topic, _ in found.opinions) and not re.search(r"\b[Mm]y\b", fact.text):
        return False
    return language(found.said.text) != "en" or bool(_OWN.search(fold(fact.text)))
