"""The run log: what each run did, and every model call that it made."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import delete, func, literal_column, select, update
from sqlalchemy.orm import Session

from core.budget import Expense
from core.records import ModelCall, current_run
from memory.database import Store, transaction
from memory.schema import LedgerRow, ModelCallRow, RunRow


class Runs(Store):
    @transaction
    def log_call(self, session: Session, /, call: ModelCall) -> None:
        session.add(ModelCallRow(run_id=current_run.get(), time=self.clock.now(), **asdict(call)))

    @transaction
    def open(self, session: Session, graph: str) -> str:
        session.add(run := RunRow(id=uuid4().hex, graph=graph, started=self.clock.now()))
        return run.id

    @transaction
    def close(self, session: Session, run_id: str, outcome: str) -> None:
        session.execute(update(RunRow).filter_by(id=run_id).values(finished=self.clock.now(), outcome=outcome))

    @transaction
    def note(self, session: Session, graph: str, trace: dict[str, Any]) -> None:
        """Work that is over already."""
        now = self.clock.now()
        session.add(RunRow(id=uuid4().hex, graph=graph, started=now, finished=now, outcome="done", trace=trace))

    @transaction
    def unfinished(self, session: Session, graph: str | None = None) -> list[str]:
        query = select(RunRow.id).where(RunRow.finished.is_(None)).order_by(RunRow.started)
        return list(session.scalars(query.filter_by(graph=graph) if graph else query))

    @transaction
    def latest(self, session: Session, graph: str) -> RunRow | None:
        """The last finished run."""
        query = select(RunRow).filter_by(graph=graph).where(RunRow.finished.is_not(None))
        return session.scalar(query.order_by(RunRow.started.desc(), literal_column("rowid").desc()).limit(1))

    @transaction
    def spent(self, session: Session, graphs: Collection[str], since: datetime) -> dict[Expense, int]:
        runs = select(RunRow.id).where(RunRow.graph.in_(graphs), func.coalesce(RunRow.finished, since) >= since)
        calls = select(func.count()).where(ModelCallRow.run_id.in_(runs), ModelCallRow.time >= since)
        sent = select(func.count()).where(LedgerRow.run_id.in_(runs), LedgerRow.time >= since)
        searches = sent.where(LedgerRow.purpose == "search")
        return {"model calls": session.scalar(calls) or 0, "searches": session.scalar(searches) or 0}

    @transaction
    def calls(self, session: Session, run_id: str) -> list[ModelCallRow]:
        return list(session.scalars(select(ModelCallRow).filter_by(run_id=run_id).order_by(ModelCallRow.id)))

    @transaction
    def save_trace(self, session: Session, trace: dict[str, Any]) -> None:
        if (run_id := current_run.get()) and (run := session.get(RunRow, run_id)):
            run.trace = trace

    @transaction
    def trace(self, session: Session, run_id: str) -> dict[str, Any]:
        """Empty once the run has been pruned."""
        run = session.get(RunRow, run_id)
        return run.trace if run else {}

    @transaction
    def prune(self, session: Session, days: int) -> None:
        """Finished runs go, with their model calls and pages."""
        cutoff = self.clock.now() - timedelta(days=days)
        session.execute(delete(RunRow).where(RunRow.started < cutoff, RunRow.finished < cutoff))
