"""The indexes' own tables. All of them can be made again from the others, so they live outside the migrations."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

Kind = Literal["messages", "knowledge", "facts", "thoughts", "notes", "questions", "passages"]

PREFIX = "index_"
VERSION = "2"
"""Raise it when the tables, or the way in which text is split or embedded, change."""


@dataclass(frozen=True)
class Source:
    """How a table's rows are indexed, in SQL."""

    columns: str
    text: str
    speaker: str = "NULL"
    private: str = "0"
    wanted: str = "1"


SOURCES: dict[Kind, Source] = {
    "facts": Source(
        "subject, text, reason",
        "subject || ': ' || text || coalesce(' ' || reason, '')",
        private="EXISTS (SELECT 1 FROM messages WHERE messages.id = facts.message_id AND messages.kind = 'private')",
    ),
    "knowledge": Source("title, summary", "title || '. ' || summary"),
    "thoughts": Source("title, text", "title || '. ' || text"),
    "notes": Source(
        "text, tags", "text || ' ' || coalesce((SELECT group_concat(value, ' ') FROM json_each(tags)), '')"
    ),
    "questions": Source("text", "text"),
    "messages": Source("text, speaker, kind", "text", "speaker", "kind = 'private'", "kind != 'command'"),
    # Last, so that a long document never keeps a new message from its place in the indexes.
    "passages": Source(
        "place, text",
        "(SELECT title FROM documents WHERE documents.id = document_id) || ', ' || place || ': ' || text",
    ),
}


def sql(session: Session, statement: str, *values: object) -> list[Any]:
    result = session.connection().exec_driver_sql(statement, values)
    return list(result.all()) if result.returns_rows else []


AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes what `listed` gives."""


def listed(values: Iterable[int | str]) -> str:
    """The value for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return json.dumps(list(values), ensure_ascii=False)


def note(session: Session, name: str) -> Any:
    rows = sql(session, "SELECT value FROM index_notes WHERE name = ?", name)
    return rows[0][0] if rows else None


def set_note(session: Session, name: str, value: object) -> None:
    sql(session, "INSERT OR REPLACE INTO index_notes VALUES (?, ?)", name, value)


def _definitions() -> dict[str, str]:
    made = {
        "index_notes": "TABLE {} (name TEXT PRIMARY KEY, value)",
        "index_changes": "TABLE {} (kind TEXT, id INTEGER, words_only INTEGER, PRIMARY KEY (kind, id)) WITHOUT ROWID",
        # A row that changes gets a new serial, so a vector of its old text finds no place to land.
        "index_entries": "TABLE {} (serial INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, id INTEGER, stage TEXT, "
        "private INTEGER, speaker TEXT, vector BLOB, UNIQUE (kind, id))",
        "index_entries_stage": "INDEX {} ON index_entries (kind, stage, id)",
        "index_entries_speaker": "INDEX {} ON index_entries (speaker) WHERE speaker IS NOT NULL",
        "index_totals": "TABLE {} (kind TEXT PRIMARY KEY, entries INTEGER, vectors INTEGER, sum BLOB)",
    }
    for kind, source in SOURCES.items():
        made[f"index_{kind}_words"] = "VIRTUAL TABLE {} USING fts5 (terms, tokenize = 'ascii')"
        made[f"index_{kind}_terms"] = f"VIRTUAL TABLE {{}} USING fts5vocab (index_{kind}_words, 'row')"
        # The triggers only take note. A broken FTS table can then never keep a message from being stored.
        for event, row in (("INSERT", "new"), (f"UPDATE OF {source.columns}", "new"), ("DELETE", "old")):
            made[f"index_{kind}_{event.split()[0].lower()}"] = (
                f"TRIGGER {{}} AFTER {event} ON {kind} "
                f"BEGIN INSERT INTO index_changes VALUES ('{kind}', {row}.id, 0) "
                "ON CONFLICT DO UPDATE SET words_only = 0; END"
            )
    return made


def intact(session: Session) -> bool:
    present = {name for (name,) in sql(session, "SELECT name FROM sqlite_master")}
    try:
        for kind in SOURCES:
            sql(session, f"SELECT rank FROM index_{kind}_words('probe') LIMIT 1")
        return present >= _definitions().keys() and bool(note(session, "version") == VERSION)
    except DBAPIError:
        return False


def mend(session: Session) -> None:
    """Make the keyword tables anew. The vectors may have taken hours, so they are kept if their tables are whole."""
    _add_new_kinds(session)
    keywords = {name: made for name, made in _definitions().items() if made.startswith("VIRTUAL")}
    present = {name for (name,) in sql(session, "SELECT name FROM sqlite_master")}
    if _definitions().keys() - keywords.keys() - present or note(session, "version") != VERSION:
        make_anew(session)
        return
    for kind in SOURCES:
        _drop_words(session, f"index_{kind}_words")
        sql(session, f"DROP TABLE IF EXISTS index_{kind}_terms")
        sql(session, f"INSERT OR IGNORE INTO index_changes SELECT ?, id, 1 FROM {kind}", kind)
    for name, definition in keywords.items():
        sql(session, f"CREATE {definition.format(name)}")


def _add_new_kinds(session: Session) -> None:
    """A kind that an upgrade brings is no damage to the others."""
    if not sql(session, "SELECT 1 FROM sqlite_master WHERE name = 'index_totals'"):
        return
    present = {name for (name,) in sql(session, "SELECT name FROM sqlite_master")}
    for kind in SOURCES.keys() - {kind for (kind,) in sql(session, "SELECT kind FROM index_totals")}:
        own = {name: made for name, made in _definitions().items() if name.startswith(f"index_{kind}_")}
        if "index_changes" in present and present.isdisjoint(own):
            for name, definition in own.items():
                sql(session, f"CREATE {definition.format(name)}")
            _enter(session, kind)


def _enter(session: Session, kind: Kind) -> None:
    sql(session, f"INSERT OR REPLACE INTO index_changes SELECT ?, id, 0 FROM {kind}", kind)
    sql(session, "INSERT INTO index_totals VALUES (?, 0, 0, NULL)", kind)


def make_anew(session: Session) -> None:
    """Empty tables, with every row noted as changed."""
    for kind in SOURCES:
        _drop_words(session, f"index_{kind}_words")
    for name, definition in reversed(_definitions().items()):
        sql(session, f"DROP {definition.removeprefix('VIRTUAL ').split()[0]} IF EXISTS {name}")
    for name, definition in _definitions().items():
        sql(session, f"CREATE {definition.format(name)}")
    for kind in SOURCES:
        _enter(session, kind)
    set_note(session, "version", VERSION)


def _drop_words(session: Session, table: str) -> None:
    try:
        sql(session, f"DROP TABLE IF EXISTS {table}")
    except DBAPIError:
        # SQLite will not drop an FTS table that it cannot open, so its entry in the schema has to go by hand.
        sql(session, "PRAGMA writable_schema = ON")
        sql(session, "DELETE FROM sqlite_master WHERE name = ?", table)
        sql(session, "PRAGMA writable_schema = RESET")
    for shadow in ("data", "idx", "content", "docsize", "config"):
        sql(session, f"DROP TABLE IF EXISTS {table}_{shadow}")
