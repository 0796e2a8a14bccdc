"""`/memory`: what she knows, since when, and from which message."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import TypeVar

from core.errors import TooLargeError
from core.text import terms, words
from memory.schema import FactRow, KnowledgeRow, MessageRow, PreferenceRow
from memory.schema.notes import NoteRow
from nodes.history.statements import project_of
from nodes.history.synthesis import last_findings
from nodes.history.wording import shown
from nodes.timing.wording import short_day
from penny.commands.call import Call
from penny.commands.learned.notes import described

T = TypeVar("T")

MAX_QUERY_CHARS = 200
IN_OVERVIEW = 5
"""Entries of each kind, where several kinds are shown."""
IN_ONE_KIND = 30

_KINDS = ("fact", "decision", "thread", "insight", "like", "dislike", "page", "note")


@dataclass(frozen=True)
class _Query:
    kind: str | None
    project: str | None
    wanted: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "_Query":
        typed = [word for word in text.split() if not project_of(word)]
        kind = typed[0].lower().removesuffix("s").replace("knowledge", "page") if typed else None
        rest = " ".join(typed[kind in _KINDS :])
        return cls(kind if kind in _KINDS else None, project_of(text), frozenset(terms(rest) or words(rest)))

    def shows(self, kind: str) -> bool:
        return self.kind in (None, kind) and not (self.project and kind in ("like", "dislike", "page"))

    async def matching(self, rows: Sequence[T], text: Callable[[T], str]) -> Sequence[T]:
        def matches(row: T) -> bool:
            return self.wanted <= {*terms(text(row)), *words(text(row))}

        return await asyncio.to_thread(lambda: list(filter(matches, rows))) if self.wanted else rows


async def overview(call: Call) -> str:
    if len(call.text) > MAX_QUERY_CHARS:
        raise TooLargeError(f"/memory takes up to {MAX_QUERY_CHARS} characters. Give a few words.")
    memory, query = call.services.memory, _Query.parse(call.text)
    zone = (await call.services.now()).tzinfo
    limit = IN_ONE_KIND if query.kind else IN_OVERVIEW
    sections = []

    # A search also finds what no longer holds, after what does.
    facts = sorted(await (memory.facts.all() if query.wanted else memory.facts.current()), key=lambda f: bool(f.ended))
    facts = [fact for fact in facts if query.shows(fact.kind) and query.project in (None, fact.project)]
    found = await query.matching(facts, lambda fact: f"{fact.subject} {fact.text} {fact.reason or ''}")
    for kind in _KINDS[:4]:
        rows = [fact for fact in found if fact.kind == kind]
        sections.append(_section(kind, [_fact(fact, zone) for fact in rows[:limit]], len(rows)))
    for valence in ("like", "dislike"):
        if query.shows(valence):
            liked = await query.matching(await memory.preferences.listed(valence), lambda row: row.topic)
            messages = await memory.preferences.last_shown_by([row.id for row in liked[:limit]])
            lines = [_preference(row, messages.get(row.id), zone) for row in liked[:limit]]
            sections.append(_section(valence, lines, len(liked)))
    if query.shows("page"):
        pages = await query.matching(await memory.knowledge.all(), lambda page: f"{page.title} {page.summary}")
        sections.append(_section("page", [_page(page, zone) for page in pages[:limit]], len(pages)))
    if query.shows("note"):
        notes = [note for note in await memory.notes.all() if query.project in (None, *note.tags)]
        saved = await query.matching(notes, lambda note: " ".join([note.author, note.text, *note.tags]))
        sections.append(_section("note", [_note(note, zone) for note in saved[:limit]], len(saved)))

    if not any(sections) and call.text:
        return "I know nothing that matches. `/memory` shows what there is."
    if any(sections) and not call.text:
        sections.append(await last_findings(call.services))
    return "\n\n".join(filter(None, sections)) or "I know nothing yet. Talk to me, or use /remember, /decide and /like."


def _section(kind: str, lines: list[str], total: int) -> str:
    if not lines:
        return ""
    more = [f"And {total - len(lines):,} more: try `/memory {kind}s`, with words to look for."] * (total > len(lines))
    return f"**{kind.capitalize()}s**\n\n" + "\n".join(f"- {line}" for line in lines + more)


def _day(time: datetime, zone: tzinfo | None) -> str:
    return short_day(time.astimezone(zone))


def _fact(fact: FactRow, zone: tzinfo | None) -> str:
    ended = f", {'closed' if fact.kind == 'thread' else 'replaced'} {_day(fact.ended, zone)}" if fact.ended else ""
    return f"{described(fact)} ({_day(fact.time, zone)}{ended}). You said: “{shown(fact.quote)}”"


def _preference(row: PreferenceRow, message: MessageRow | None, zone: tzinfo | None) -> str:
    line = f"{shown(row.topic)} ({_day(row.time, zone)})."
    if not message:
        return line
    return f"{line} {'You said' if message.role == 'user' else 'You reacted to'}: “{shown(message.text)}”"


def _note(note: NoteRow, zone: tzinfo | None) -> str:
    return f"{shown(note.text)} ({_day(note.time, zone)}, saved by {shown(note.author)})"


def _page(page: KnowledgeRow, zone: tzinfo | None) -> str:
    return f"{shown(page.title, 80)} ({_day(page.time, zone)}, {shown(page.url)}): {shown(page.summary)}"
