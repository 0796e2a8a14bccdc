"""The rows that match, the rows that were derived from them, and their deletion."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, delete, func, literal_column, select, union, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.forgetting import verbs
from memory.forgetting.doomed import LAST_SEEN, SEARCHED, Doomed, among
from memory.forgetting.needle import Sought
from memory.images import drop_unused
from memory.schema import (
    AttachmentRow,
    CitationRow,
    FactRow,
    JournalRow,
    KnowledgeRow,
    LedgerRow,
    MentionRow,
    MessageRow,
    ModelCallRow,
    NoteRow,
    PageRow,
    PreferenceRow,
    ProfileRow,
    QuestionRow,
    ReadingRow,
    Row,
    RunRow,
    SeedingRow,
    ThoughtRow,
    WatchRow,
)

_BATCH = 500
_CLEARED = "Cleared, in case it held something that was later forgotten."
_ROWID: ColumnElement[int] = literal_column("rowid")
_FIELD_NAME = re.compile("[a-z0-9_]*")
_BLANKED = (ProfileRow, RunRow, ModelCallRow)
"""Their rows lose their words, and stay. A match in any other table costs the row."""


class Eraser(Store):
    async def find(self, needle: Sought, named: Mapping[type[Row], set[int]] | None = None) -> Doomed:
        """Reads every row, since an index can be behind. Short transactions leave room for other work.

        The `named` rows go whether they match or not.
        """
        doomed = Doomed()
        for table, columns in SEARCHED.items():
            doomed.rows[table] = await self._matches(table, columns, needle) | (named or {}).get(table, set())
        doomed.sightings = await self._matches(WatchRow, LAST_SEEN, needle)
        await self._add_derived(doomed)
        return doomed

    @transaction
    def shown(self, session: Session, table: type[Row], ids: set[int], limit: int) -> list[tuple[datetime | None, str]]:
        """The time and text of the newest of these rows."""
        rows = session.scalars(select(table).where(among(_ROWID, ids)).order_by(_ROWID.desc()).limit(limit))
        return [(getattr(row, "time", None), _gist(row)) for row in rows]

    @transaction
    def erase(self, session: Session, doomed: Doomed) -> None:
        messages = doomed.rows[MessageRow]
        turns = select(MessageRow.run_id).where(among(MessageRow.id, messages))
        runs = union(*_research(doomed), verbs.direct_calls(doomed), turns)
        session.execute(delete(LedgerRow).where(LedgerRow.run_id.in_(runs)))
        session.execute(delete(RunRow).where(RunRow.id.in_(runs)))
        lost = select(func.count()).where(
            MentionRow.preference_id == PreferenceRow.id, among(MentionRow.message_id, messages)
        )
        fewer = func.max(PreferenceRow.mentions - lost.scalar_subquery(), 1)
        session.execute(update(PreferenceRow).where(lost.scalar_subquery() > 0).values(mentions=fewer))

        # Any prompt may have held the text, whole, cut short or reworded, and so may any copy that a run took.
        session.execute(update(ModelCallRow).values(messages=[], response="", thinking="", error=""))
        # The same goes for the replies that list what she knows.
        lists = (MessageRow.kind == "command") | verbs.is_listing()
        session.execute(update(MessageRow).filter_by(role="assistant").where(lists).values(text=_CLEARED, sources=[]))
        session.execute(delete(PageRow).where(PageRow.kind.in_(["message", "summary", "library", "note"])))
        session.execute(update(RunRow).where(among(_ROWID, doomed.rows[RunRow])).values(trace={}))
        if doomed.rows[ProfileRow]:
            session.execute(update(ProfileRow).values(name=None, location=None, zone=None))
        unseen = {"summary": "", "state": None, "error": "", "checked": None}
        session.execute(update(WatchRow).where(among(WatchRow.id, doomed.sightings)).values(unseen))
        for table, ids in doomed.rows.items():
            if table not in _BLANKED:
                session.execute(delete(table).where(among(_ROWID, ids)))
        drop_unused(session)

    async def _matches(self, table: type[Row], names: Sequence[str], needle: Sought) -> set[int]:
        found: set[int] = set()
        after: int | None = 0
        while after is not None:
            after = await self._scan(table, names, needle, after, found)
        return found

    @transaction
    def _scan(
        self, session: Session, table: type[Row], names: Sequence[str], needle: Sought, after: int, found: set[int]
    ) -> int | None:
        columns = [getattr(table, name) for name in names]
        size = _BATCH // 25 if table in (PageRow, ModelCallRow, WatchRow) else _BATCH
        rows = session.execute(select(_ROWID, *columns).where(after < _ROWID).order_by(_ROWID).limit(size)).all()
        found.update(rowid for rowid, *values in rows if needle.is_in("\n".join(_strings(values))))
        return rows[-1][0] if rows else None

    @transaction
    def _add_derived(self, session: Session, doomed: Doomed) -> None:
        def where(wanted: SQLColumnExpression[int], key: SQLColumnExpression[Any], ids: set[int]) -> set[int]:
            return set(session.scalars(select(wanted).where(among(key, ids))))

        messages = doomed.rows[MessageRow]
        # A note goes whole, with its questions and the answers that cite it.
        doomed.rows[NoteRow] |= where(QuestionRow.note_id, QuestionRow.id, doomed.rows.pop(QuestionRow))
        messages |= verbs.citing_notes(session, doomed)
        messages |= verbs.dictated_in(session, doomed)
        messages |= where(AttachmentRow.message_id, AttachmentRow.id, doomed.rows[AttachmentRow])
        sent = select(RunRow.message_id).join(PageRow).filter_by(origin="document")
        messages |= set(filter(None, session.scalars(sent.where(among(PageRow.id, doomed.rows[PageRow])))))
        messages |= where(MessageRow.id, MessageRow.reply_to, messages)
        # JSON Lines do not say what a reply answers, but it follows its question.
        after = among(MessageRow.id, {message_id + 1 for message_id in messages})
        unlinked = select(MessageRow.id).filter_by(kind="imported", role="assistant", reply_to=None)
        messages |= set(session.scalars(unlinked.where(after)))
        messages |= where(CitationRow.reply_id, CitationRow.message_id, messages)
        doomed.rows[FactRow] |= where(FactRow.id, FactRow.message_id, messages)
        doomed.rows[KnowledgeRow] |= where(ReadingRow.knowledge_id, ReadingRow.message_id, messages)
        # A preference stays if another message shows it too.
        elsewhere = session.scalars(select(MentionRow.preference_id).where(~among(MentionRow.message_id, messages)))
        doomed.rows[PreferenceRow] |= where(MentionRow.preference_id, MentionRow.message_id, messages) - set(elsewhere)

        thoughts = doomed.rows[ThoughtRow]
        thoughts |= where(ThoughtRow.id, ThoughtRow.preference_id, doomed.rows[PreferenceRow])
        thoughts |= where(ThoughtRow.id, ThoughtRow.message_id, messages)
        thoughts |= where(ThoughtRow.id, ThoughtRow.shared_in, messages)
        carried = select(MessageRow.id).join(ThoughtRow, ThoughtRow.shared_in == MessageRow.id)
        carriers = set(session.scalars(carried.where(among(ThoughtRow.id, thoughts))))
        messages |= carriers | where(CitationRow.reply_id, CitationRow.message_id, carriers)
        # A summary stays if the page was also read for a message.
        read = select(PageRow).where(PageRow.run_id.in_(union(*_research(doomed)))).subquery()
        summarised = KnowledgeRow.url.in_(select(read.c.url)) | KnowledgeRow.title.in_(select(read.c.title))
        unasked = KnowledgeRow.id.not_in(select(ReadingRow.knowledge_id))
        doomed.rows[KnowledgeRow] |= set(session.scalars(select(KnowledgeRow.id).where(summarised, unasked)))
        verbs.add_results(session, doomed)


def _research(doomed: Doomed) -> list[Select[Any]]:
    """The runs behind the doomed thoughts, and those that tried a doomed seed in vain."""
    likes, messages = doomed.rows[PreferenceRow], doomed.rows[MessageRow]
    seeded = among(SeedingRow.preference_id, likes) | among(SeedingRow.message_id, messages)
    return [
        select(ThoughtRow.run_id).where(among(ThoughtRow.id, doomed.rows[ThoughtRow])),
        select(SeedingRow.run_id).where(seeded),
    ]


def _gist(row: Row) -> str:
    """The first of its columns that has words. A journal entry has no main one."""
    texts = [text for text in _strings([getattr(row, name) for name in SEARCHED[type(row)]]) if text]
    return "; ".join(texts if isinstance(row, JournalRow) else texts[:1])


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        # Our own field names are no match, but a key may also be an address or a line of a page.
        yield from _strings([*(key for key in value if not _FIELD_NAME.fullmatch(key)), *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
