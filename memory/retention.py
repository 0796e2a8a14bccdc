"""Records of how things went expire. What the owner said, and all that forgetting it would follow, does not."""

import shutil
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, select, text, union, update
from sqlalchemy.orm import Session

from core.parameters import Parameters
from memory.database import Store, transaction
from memory.images import drop_unused
from memory.runs import EXPIRED, IS_EXPIRED
from memory.schema import (
    AuditRow,
    KnowledgeRow,
    LedgerRow,
    MessageRow,
    ModelCallRow,
    PageRow,
    RunRow,
    SeedingRow,
    ThoughtRow,
    UsageRow,
)
from memory.schema.digest import NOTICE_RUN
from memory.schema.thoughts import IS_NEW

_RUNS_A_BATCH = 20
_ROWS_A_BATCH = 200
_WORTH_GIVING_BACK = 4_000_000

_RESEARCH = union(select(ThoughtRow.run_id), select(SeedingRow.run_id))
_SUMMARISED = PageRow.url.in_(select(KnowledgeRow.url)) | PageRow.title.in_(select(KnowledgeRow.title))
_LEADS_TO_SUMMARY = PageRow.run_id.in_(_RESEARCH) & _SUMMARISED
_LEADS_ON = exists().where(PageRow.run_id == RunRow.id) | (
    (RunRow.graph == "verb") & exists().where(LedgerRow.run_id == RunRow.id)
)
"""Forgetting goes through the run: from a thought to its pages' summaries, and from a call to what it sent out."""

_CALL_IS_NEEDED = (
    exists().where(MessageRow.run_id == AuditRow.run_id)
    | exists().where(MessageRow.run_id == NOTICE_RUN + AuditRow.run_id)
    | exists().where(LedgerRow.run_id == AuditRow.run_id)
    | exists().where(RunRow.id == AuditRow.run_id, RunRow.finished.is_(None))
    | ((AuditRow.verb == "produce") & AuditRow.result.is_not(None))
)
"""It tells forgetting which replies list her memory, which notice a call sent, and which file it made."""


class Retention(Store):
    async def expire(self, parameters: Parameters) -> None:
        """In short transactions, so that a turn never waits for long, and a stop loses nothing."""
        runs = self._ago(parameters.run_log_days)
        while await self._expire_runs(runs):
            pass
        aged: dict[Any, ColumnElement[bool]] = {
            ModelCallRow: ModelCallRow.run_id.is_(None) & (ModelCallRow.time < runs),
            PageRow: PageRow.run_id.is_(None) & (PageRow.time < runs),
            LedgerRow: LedgerRow.time < self._ago(parameters.ledger_days),
            AuditRow: (AuditRow.time < self._ago(parameters.audit_days)) & ~_CALL_IS_NEEDED,
            UsageRow: UsageRow.time < self._ago(parameters.usage_days),
            RunRow: (RunRow.started < runs) & IS_EXPIRED & ~_LEADS_ON,
        }
        for table, condition in aged.items():
            while await self._delete_some(table, condition):
                pass
        await self.database.run(lambda session: drop_unused(session, before=runs))

    async def give_back(self) -> None:
        """SQLite fills freed pages again, so the file is rewritten only once most of it is empty."""
        free, used = await self._bytes()
        if free > max(used, _WORTH_GIVING_BACK) and shutil.disk_usage(self.database.path).free > 3 * used:
            await self.database.scour()

    def _ago(self, days: int) -> datetime:
        return self.clock.now() - timedelta(days=days)

    @transaction
    def _expire_runs(self, session: Session, cutoff: datetime) -> bool:
        """Empties a batch. A thought's run counts from when it was sent, since that is when it is asked about."""
        current = select(ThoughtRow.id).where(
            ThoughtRow.run_id == RunRow.id, func.coalesce(ThoughtRow.shared >= cutoff, text(IS_NEW))
        )
        old = select(RunRow.id).where(RunRow.started < cutoff, RunRow.finished < cutoff, ~IS_EXPIRED, ~current.exists())
        if not (ids := session.scalars(old.limit(_RUNS_A_BATCH)).all()):
            return False
        theirs = PageRow.run_id.in_(ids)
        leading = session.scalars(select(PageRow.id).where(theirs, _LEADS_TO_SUMMARY)).all()
        session.execute(delete(PageRow).where(theirs, PageRow.id.not_in(leading)))
        session.execute(update(PageRow).where(theirs).values(kind="snippet", text="", structured="", image=None))
        session.execute(delete(ModelCallRow).where(ModelCallRow.run_id.in_(ids)))
        session.execute(update(RunRow).where(RunRow.id.in_(ids)).values(trace=EXPIRED, steps=[]))
        return True

    @transaction
    def _delete_some(self, session: Session, table: Any, condition: ColumnElement[bool]) -> bool:
        if ids := session.scalars(select(table.id).where(condition).limit(_ROWS_A_BATCH)).all():
            session.execute(delete(table).where(table.id.in_(ids)))
        return bool(ids)

    @transaction
    def _bytes(self, session: Session) -> tuple[int, int]:
        """Free, and in use."""
        size, count, free = (
            session.scalar(text(f"PRAGMA {name}")) for name in ("page_size", "page_count", "freelist_count")
        )
        return free * size, (count - free) * size
