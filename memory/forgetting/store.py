"""The rows that match, the rows that were derived from them, and their deletion."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, delete, func, literal_column, select, union, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.forgetting.needle import Sought
from memory.images import drop_unused
from memory.schema import (
    AttachmentRow,
    CitationRow,
    DomainRow,
    FactRow,
    KnowledgeRow,
    LedgerRow,
    MentionRow,
    MessageRow,
    ModelCallRow,
    PageRow,
    PreferenceRow,
    ProfileRow,
    ReadingRow,
    Row,
    RunRow,
    ScheduleRow,
    SeedingRow,
    ThoughtRow,
)
from memory.schema.thoughts import ImageRow

_BATCH = 500
_CLEARED = "Cleared, in case it held something that was later forgotten."
_ROWID: ColumnElement[int] = literal_column("rowid")

SEARCHED: dict[type[Row], tuple[str, ...]] = {
    MessageRow: ("text", "sources", "speaker", "imported_id"),
    FactRow: ("text", "subject", "reason", "quote", "project"),
    PreferenceRow: ("topic",),
    KnowledgeRow: ("summary", "title", "url"),
    ThoughtRow: ("text", "title", "sources", "image", "seed", "reflection", "withdrawn"),
    ScheduleRow: ("task",),
    AttachmentRow: ("name", "reference"),
    ProfileRow: ("name", "location"),
    DomainRow: ("domain",),
    PageRow: ("text", "structured", "title", "url", "image"),
    ImageRow: ("url",),
    RunRow: ("trace",),
    ModelCallRow: ("messages", "response", "thinking", "error"),
    LedgerRow: ("sent", "host"),
}
"""Every table that holds words, with the columns that do. A test makes sure that no table is missing."""
_DELETED = (DomainRow, ScheduleRow, ThoughtRow, FactRow, PreferenceRow, KnowledgeRow, PageRow, LedgerRow, MessageRow)


@dataclass
class Doomed:
    """By table, the rowids that are to go."""

    rows: dict[type[Row], set[int]] = field(default_factory=lambda: {table: set() for table in SEARCHED})

    def __len__(self) -> int:
        return sum(map(len, self.rows.values()))


class Eraser(Store):
    async def find(self, needle: Sought, named: Mapping[type[Row], set[int]] | None = None) -> Doomed:
        """Reads every row, since an index can be behind. Short transactions leave room for other work.

        The `named` rows go whether they match or not.
        """
        doomed = Doomed()
        for table in SEARCHED:
            doomed.rows[table] |= (named or {}).get(table, set())
            after: int | None = 0
            while after is not None:
                after = await self._scan(table, needle, after, doomed.rows[table])
        await self._add_derived(doomed)
        return doomed

    @transaction
    def shown(
        self, session: Session, table: type[Row], doomed: Doomed, limit: int
    ) -> list[tuple[datetime | None, str]]:
        """The time and text of the newest of a table's doomed rows."""
        rows = session.scalars(
            select(table).where(_among(_ROWID, doomed.rows[table])).order_by(_ROWID.desc()).limit(limit)
        )
        return [(getattr(row, "time", None), getattr(row, SEARCHED[table][0]) or "") for row in rows]

    @transaction
    def erase(self, session: Session, doomed: Doomed) -> None:
        messages = doomed.rows[MessageRow]
        runs = union(*_research(doomed), select(MessageRow.run_id).where(_among(MessageRow.id, messages)))
        session.execute(delete(LedgerRow).where(LedgerRow.run_id.in_(runs)))
        session.execute(delete(RunRow).where(RunRow.id.in_(runs)))
        lost = select(func.count()).where(
            MentionRow.preference_id == PreferenceRow.id, _among(MentionRow.message_id, messages)
        )
        fewer = func.max(PreferenceRow.mentions - lost.scalar_subquery(), 1)
        session.execute(update(PreferenceRow).where(lost.scalar_subquery() > 0).values(mentions=fewer))

        # Any prompt may have held the text, whole, cut short or reworded, and so may any copy that a run took.
        session.execute(update(ModelCallRow).values(messages=[], response="", thinking="", error=""))
        # The same goes for the replies to commands, which list what she knows.
        session.execute(update(MessageRow).filter_by(kind="command", role="assistant").values(text=_CLEARED))
        session.execute(delete(PageRow).where(PageRow.kind.in_(["message", "summary"])))
        session.execute(update(RunRow).where(_among(_ROWID, doomed.rows[RunRow])).values(trace={}))
        if doomed.rows[ProfileRow]:
            session.execute(update(ProfileRow).values(name=None, location=None, zone=None))
        for table in _DELETED:
            session.execute(delete(table).where(_among(_ROWID, doomed.rows[table])))
        drop_unused(session)

    @transaction
    def _scan(self, session: Session, table: type[Row], needle: Sought, after: int, found: set[int]) -> int | None:
        columns = [getattr(table, name) for name in SEARCHED[table]]
        size = _BATCH // 25 if table in (PageRow, ModelCallRow) else _BATCH
        rows = session.execute(select(_ROWID, *columns).where(after < _ROWID).order_by(_ROWID).limit(size)).all()
        found.update(rowid for rowid, *values in rows if needle.is_in("\n".join(_strings(values))))
        return rows[-1][0] if rows else None

    @transaction
    def _add_derived(self, session: Session, doomed: Doomed) -> None:
        def where(wanted: SQLColumnExpression[int], key: SQLColumnExpression[Any], among: set[int]) -> set[int]:
            return set(session.scalars(select(wanted).where(_among(key, among))))

        messages = doomed.rows[MessageRow]
        messages |= where(AttachmentRow.message_id, AttachmentRow.id, doomed.rows[AttachmentRow])
        sent = select(RunRow.message_id).join(PageRow).filter_by(origin="document")
        messages |= set(filter(None, session.scalars(sent.where(_among(PageRow.id, doomed.rows[PageRow])))))
        messages |= where(MessageRow.id, MessageRow.reply_to, messages)
        # JSON Lines do not say what a reply answers, but it follows its question.
        after = _among(MessageRow.id, {message_id + 1 for message_id in messages})
        unlinked = select(MessageRow.id).filter_by(kind="imported", role="assistant", reply_to=None)
        messages |= set(session.scalars(unlinked.where(after)))
        messages |= where(CitationRow.reply_id, CitationRow.message_id, messages)
        doomed.rows[FactRow] |= where(FactRow.id, FactRow.message_id, messages)
        doomed.rows[KnowledgeRow] |= where(ReadingRow.knowledge_id, ReadingRow.message_id, messages)
        # A preference stays if another message shows it too.
        elsewhere = session.scalars(select(MentionRow.preference_id).where(~_among(MentionRow.message_id, messages)))
        doomed.rows[PreferenceRow] |= where(MentionRow.preference_id, MentionRow.message_id, messages) - set(elsewhere)

        thoughts = doomed.rows[ThoughtRow]
        thoughts |= where(ThoughtRow.id, ThoughtRow.preference_id, doomed.rows[PreferenceRow])
        thoughts |= where(ThoughtRow.id, ThoughtRow.message_id, messages)
        thoughts |= where(ThoughtRow.id, ThoughtRow.shared_in, messages)
        carried = select(MessageRow.id).join(ThoughtRow, ThoughtRow.shared_in == MessageRow.id)
        carriers = set(session.scalars(carried.where(_among(ThoughtRow.id, thoughts))))
        messages |= carriers | where(CitationRow.reply_id, CitationRow.message_id, carriers)
        # A summary stays if the page was also read for a message.
        read = select(PageRow).where(PageRow.run_id.in_(union(*_research(doomed)))).subquery()
        summarised = KnowledgeRow.url.in_(select(read.c.url)) | KnowledgeRow.title.in_(select(read.c.title))
        unasked = KnowledgeRow.id.not_in(select(ReadingRow.knowledge_id))
        doomed.rows[KnowledgeRow] |= set(session.scalars(select(KnowledgeRow.id).where(summarised, unasked)))


def _research(doomed: Doomed) -> list[Select[Any]]:
    """The runs behind the doomed thoughts, and those that tried a doomed seed in vain."""
    likes, messages = doomed.rows[PreferenceRow], doomed.rows[MessageRow]
    seeded = _among(SeedingRow.preference_id, likes) | _among(SeedingRow.message_id, messages)
    return [
        select(ThoughtRow.run_id).where(_among(ThoughtRow.id, doomed.rows[ThoughtRow])),
        select(SeedingRow.run_id).where(seeded),
    ]


def _among(column: SQLColumnExpression[Any], ids: set[int]) -> ColumnElement[bool]:
    """As one JSON value, because SQLite limits the number of parameters."""
    return column.in_(select(func.json_each(json.dumps(list(ids))).table_valued("value")))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        # Our own field names are no match, but a trace also has addresses as keys.
        yield from _strings([*(key for key in value if "://" in key), *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
