"""Where words are kept, and the rows that are to go."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select

from core.messages import MadeFile
from memory.schema import (
    AttachmentRow,
    AuditRow,
    DigestRow,
    DocumentRow,
    DomainRow,
    FactRow,
    ImageRow,
    JournalRow,
    KnowledgeRow,
    LedgerRow,
    MessageRow,
    ModelCallRow,
    NoteRow,
    PageRow,
    PassageRow,
    PreferenceRow,
    ProfileRow,
    QuestionRow,
    Row,
    RunRow,
    ScheduleRow,
    ThoughtRow,
    WatchRow,
)

SEARCHED: dict[type[Row], tuple[str, ...]] = {
    MessageRow: ("text", "sources", "files", "speaker", "imported_id"),
    FactRow: ("text", "subject", "reason", "quote", "project"),
    PreferenceRow: ("topic",),
    KnowledgeRow: ("summary", "title", "url"),
    ThoughtRow: ("text", "title", "sources", "image", "seed", "reflection", "withdrawn"),
    ScheduleRow: ("task",),
    AttachmentRow: ("name", "reference"),
    ProfileRow: ("name", "location"),
    DomainRow: ("domain",),
    JournalRow: ("note", "wins", "blockers", "mood_text", "energy_text", "remember_tomorrow", "project"),
    DocumentRow: ("title", "source", "project"),
    PassageRow: ("text", "place"),
    NoteRow: ("text", "tags", "author"),
    QuestionRow: ("text",),
    WatchRow: ("title", "scope", "look_for"),
    DigestRow: ("text",),
    AuditRow: ("action", "error", "result"),
    PageRow: ("text", "structured", "title", "url", "image"),
    ImageRow: ("url",),
    RunRow: ("trace",),
    ModelCallRow: ("messages", "response", "thinking", "error"),
    LedgerRow: ("sent", "host"),
}
"""Every table that holds words, with the columns that do. A test makes sure that no table is missing."""
LAST_SEEN = ("summary", "state", "error")
"""A match in these columns of a watch costs only them: a word in today's news should not end the watch."""


@dataclass
class Doomed:
    rows: dict[type[Row], set[int]] = field(default_factory=lambda: {table: set() for table in SEARCHED})
    """By table, the rowids that are to go."""
    sightings: set[int] = field(default_factory=set)
    """The watches that stay, but lose what they last saw."""
    files: dict[MadeFile, str | None] = field(default_factory=dict)
    """What she made in the runs that go, each with the message that asked for it, if one did."""

    def __len__(self) -> int:
        return sum(map(len, self.rows.values())) + len(self.sightings)


def among(column: SQLColumnExpression[Any], values: Collection[int | str]) -> ColumnElement[bool]:
    """As one JSON value, because SQLite limits the number of parameters."""
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value")))
