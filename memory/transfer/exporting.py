"""All that she knows, as JSON Lines. Whatever an entry refers to stands before it."""

import asyncio
import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from sqlalchemy import ColumnElement, func, literal_column, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from core.errors import InputError, StorageError
from memory import schema
from memory.notes import questions_of
from memory.schema.journal import JournalRow
from memory.schema.library import DocumentRow, PassageRow
from memory.schema.notes import NoteRow
from memory.schema.watches import WatchRow
from memory.stores import Memory
from memory.transfer import entries
from memory.transfer.outcome import counted
from memory.transfer.pace import paced

_ROWS_A_PAGE = 200
_LONG_ROWS_A_PAGE: dict[type[entries.Entry], int] = {entries.Thought: 10, entries.Watch: 10, entries.Document: 1}
_ROWID: ColumnElement[int] = literal_column("rowid")
_TABLES: dict[type[entries.Entry], type[schema.Row]] = {
    entries.Profile: schema.ProfileRow,
    entries.Parameter: schema.ParameterRow,
    entries.Message: schema.MessageRow,
    entries.Reaction: schema.ReactionRow,
    entries.Fact: schema.FactRow,
    entries.Succession: schema.FactRow,
    entries.Preference: schema.PreferenceRow,
    entries.Knowledge: schema.KnowledgeRow,
    entries.Thought: schema.ThoughtRow,
    entries.Schedule: schema.ScheduleRow,
    entries.Domain: schema.DomainRow,
    entries.Journal: JournalRow,
    entries.Document: DocumentRow,
    entries.Watch: WatchRow,
    entries.Note: NoteRow,
}
_LINKS: dict[type[entries.Entry], tuple[str, InstrumentedAttribute[int]]] = {
    entries.Message: ("cites", schema.CitationRow.reply_id),
    entries.Preference: ("messages", schema.MentionRow.preference_id),
    entries.Knowledge: ("messages", schema.ReadingRow.knowledge_id),
}
# JSON allows these inside a text, but many programs would take them for the end of the line.
_LINE_ENDS = {ord(end): f"\\u{ord(end):04x}" for end in "\x85\u2028\u2029"}

_Line = dict[str, Any]


async def export(memory: Memory, path: Path, *, progress: Callable[[str], None] | None = None) -> str:
    counts: Counter[str] = Counter()
    tell = paced(progress)
    try:
        _refuse_existing(path)
        # Only the owner may read it, and it is removed on leaving.
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".penny-export-") as file:
            async for lines in _pages(memory):
                await asyncio.to_thread(_write, file, lines)
                counts.update(line["penny"] for line in lines)
                tell(f"Exporting: {counts.total():,} written")
            await asyncio.to_thread(_publish, file, path)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that exists, has room, and that you may write to."
        ) from None
    return f"Exported {counted(counts) or 'an empty memory'} to {path}."


async def _pages(memory: Memory) -> AsyncIterator[list[_Line]]:
    # Rows that come later are left out, or a fact might be written without its message.
    ends = await memory.database.run(_last_rows)
    for kind, end in ends.items():
        done = 0
        while done < end:
            done, lines = await memory.database.run(partial(_page, kind, done, end))
            yield lines


def _last_rows(session: Session) -> dict[type[entries.Entry], int]:
    return {kind: session.scalar(select(func.max(_ROWID)).select_from(table)) or 0 for kind, table in _TABLES.items()}


def _page(kind: type[entries.Entry], after: int, end: int, session: Session) -> tuple[int, list[_Line]]:
    query = select(*_TABLES[kind].__table__.c, _ROWID.label("place")).where(_ROWID.between(after + 1, end))
    limit = _LONG_ROWS_A_PAGE.get(kind, _ROWS_A_PAGE)
    rows = session.execute(query.order_by(_ROWID).limit(limit)).all()
    links = _links(kind, [row.place for row in rows], session)
    lines = (_line(kind, {"number": row.place} | row._asdict() | links[row.place]) for row in rows)
    return rows[-1].place if rows else end, [line for line in lines if line]


def _links(kind: type[entries.Entry], numbers: Sequence[int], session: Session) -> dict[int, dict[str, list[Any]]]:
    links: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    if kind in _LINKS:
        name, owner = _LINKS[kind]
        query = select(owner, owner.class_.message_id).where(owner.in_(numbers))
        for number, message in session.execute(query):
            links[number].setdefault(name, []).append(message)
    if kind is entries.Document:
        for number in numbers:
            passages = select(PassageRow.place, PassageRow.text).filter_by(document_id=number).order_by(PassageRow.id)
            links[number]["passages"] = list(map(list, session.execute(passages)))
    if kind is entries.Note:
        for number, questions in questions_of(session, numbers).items():
            links[number]["questions"] = questions
    return links


def _line(kind: type[entries.Entry], row: dict[str, Any]) -> _Line | None:
    if row.get("sandbox") or (kind is entries.Succession and not row["superseded_by"]):
        return None
    if kind is entries.Document and not row["digest"]:  # It is still being read.
        return None
    # Not validated: a row that an import would refuse is still the owner's to take away.
    line = {name: row.get(name, field.default) for name, field in kind.model_fields.items()}
    if kind is entries.Message:
        line = {"id": row["imported_id"] or row["external_id"] or f"penny-{row['id']}"} | line
    line = {name: value for name, value in line.items() if value not in (None, [])}
    return line if len(line) > 1 else None


def _write(file: IO[bytes], lines: list[_Line]) -> None:
    for line in lines:
        text = json.dumps(line, ensure_ascii=False, default=lambda time: time.isoformat())
        file.write(f"{text.translate(_LINE_ENDS)}\n".encode(errors="backslashreplace"))


def _publish(file: IO[bytes], path: Path) -> None:
    file.flush()
    os.fsync(file.fileno())
    try:
        os.link(file.name, path)  # Unlike a rename, it never replaces a file that has appeared meanwhile.
    except OSError:  # Memory sticks and some network drives have no links.
        _refuse_existing(path)
        Path(file.name).rename(path)
        Path(file.name).touch()  # For the temporary file to remove.


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and I leave it as it is. Name a new file.")
