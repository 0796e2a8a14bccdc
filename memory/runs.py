"""The run log: what each run did, and every model call that it made."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, Select, String, bindparam, cast, func, insert, literal_column, select, update
from sqlalchemy.orm import Session, aliased

from core.budget import Expense
from core.messages import MAX_MESSAGE_CHARS
from core.records import ModelCall, current_run
from memory import usage
from memory.database import Store, transaction
from memory.paging import Leaf, leaf
from memory.schema import LedgerRow, MessageRow, ModelCallRow, PageRow, RunRow, ThoughtRow

EXPIRED = {"expired": True}
"""The trace of a run that is past its time, but whose row forgetting still has to follow."""
IS_EXPIRED = cast(RunRow.trace, String) == json.dumps(EXPIRED)

_LISTED_CHARS = 200
_TRACE = select(RunRow.trace).where(RunRow.id == bindparam("run"))
_STEPS = select(RunRow.steps).where(RunRow.id == bindparam("run"))
_UPDATE = update(RunRow).where(RunRow.id == bindparam("run"))


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float | None
    """None if she was killed before she could note it."""
    finished: bool = True


@dataclass(frozen=True)
class Summary:
    id: str
    graph: str
    started: datetime
    finished: datetime | None
    outcome: str | None
    about: str | None
    """The message that began it, else the title of its thought, else what it sent."""
    private: bool
    calls: int


@dataclass(frozen=True)
class Record:
    """All that is kept of one run."""

    summary: Summary
    steps: list[Step]
    trace: dict[str, Any]
    queries: list[LedgerRow]
    titles: dict[str, str]
    """Of the pages that it read, by address."""
    calls: list[ModelCallRow]


class Runs(Store):
    @transaction
    def log_call(self, session: Session, /, call: ModelCall) -> None:
        logged = {name: value for name, value in vars(call).items() if name in ModelCallRow.__table__.columns}
        logged |= {"run_id": current_run.get(), "time": self.clock.now()}
        session.connection().execute(insert(ModelCallRow), logged)
        usage.count(session, call, self.clock.now())

    @transaction
    def open(self, session: Session, graph: str) -> str:
        session.add(run := RunRow(id=uuid4().hex, graph=graph, started=self.clock.now()))
        return run.id

    @transaction
    def close(self, session: Session, run_id: str, outcome: str) -> None:
        session.execute(update(RunRow).filter_by(id=run_id).values(finished=self.clock.now(), outcome=outcome))

    @transaction
    def add_steps(self, session: Session, run_id: str, earlier: Sequence[str], steps: Sequence[Step]) -> None:
        """`earlier` names the steps that were done before the run was resumed. A kill leaves some of them unnoted."""
        noted = session.scalar(_STEPS, {"run": run_id}) or []
        unnoted = [Step(name, None) for name in earlier[sum(step["finished"] for step in noted) :]]
        session.connection().execute(_UPDATE, {"run": run_id, "steps": [*noted, *map(asdict, [*unnoted, *steps])]})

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
    def listed(self, session: Session, graph: str | None, before: str | None, limit: int) -> Leaf[Summary]:
        query = _summaries(_LISTED_CHARS).where(~IS_EXPIRED)
        found = leaf(session, query.where(RunRow.graph == graph) if graph else query, RunRow.started, before, limit)
        return Leaf([_summary(row) for row in found.rows], found.older)

    @transaction
    def record(self, session: Session, run_id: str) -> Record | None:
        if not (run := session.get(RunRow, run_id)) or run.trace == EXPIRED:
            return None
        queries = select(LedgerRow).filter_by(run_id=run_id).where(LedgerRow.purpose.in_(("search", "weather")))
        pages = select(PageRow.url, PageRow.title).filter_by(run_id=run_id).order_by(PageRow.id)
        return Record(
            summary=_summary(session.execute(_summaries(MAX_MESSAGE_CHARS).where(RunRow.id == run_id)).one()),
            steps=[Step(**step) for step in run.steps],
            trace=run.trace,
            queries=list(session.scalars(queries.order_by(LedgerRow.id))),
            titles={page.url: page.title for page in session.execute(pages)},
            calls=_calls(session, run_id),
        )

    @transaction
    def spent(self, session: Session, graphs: Collection[str], since: datetime) -> dict[Expense, int]:
        runs = select(RunRow.id).where(RunRow.graph.in_(graphs), func.coalesce(RunRow.finished, since) >= since)
        calls = select(func.count()).where(ModelCallRow.run_id.in_(runs), ModelCallRow.time >= since)
        sent = select(func.count()).where(LedgerRow.run_id.in_(runs), LedgerRow.time >= since)
        searches = sent.where(LedgerRow.purpose == "search")
        return {"model calls": session.scalar(calls) or 0, "searches": session.scalar(searches) or 0}

    @transaction
    def calls(self, session: Session, run_id: str) -> list[ModelCallRow]:
        return _calls(session, run_id)

    @transaction
    def save_trace(self, session: Session, trace: dict[str, Any]) -> None:
        session.connection().execute(_UPDATE, {"run": current_run.get(), "trace": trace})

    @transaction
    def trace(self, session: Session, run_id: str) -> dict[str, Any]:
        """Empty once the run has expired."""
        trace = session.scalar(_TRACE, {"run": run_id})
        return trace if trace and trace != EXPIRED else {}


def _calls(session: Session, run_id: str) -> list[ModelCallRow]:
    return list(session.scalars(select(ModelCallRow).filter_by(run_id=run_id).order_by(ModelCallRow.id)))


def _summaries(chars: int) -> Select[*tuple[Any, ...]]:
    asked = aliased(MessageRow)
    thought = select(ThoughtRow.title).where(ThoughtRow.run_id == RunRow.id).limit(1).scalar_subquery()
    sent = select(MessageRow.text).where(MessageRow.run_id == RunRow.id).limit(1).scalar_subquery()
    return select(
        RunRow.id,
        RunRow.graph,
        RunRow.started,
        RunRow.finished,
        RunRow.outcome,
        func.substr(func.coalesce(asked.text, thought, sent), 1, chars).label("about"),
        asked.kind,
        select(func.count()).where(ModelCallRow.run_id == RunRow.id).scalar_subquery().label("calls"),
    ).outerjoin(asked, asked.id == RunRow.message_id)


def _summary(row: Row[*tuple[Any, ...]]) -> Summary:
    return Summary(
        row.id, row.graph, row.started, row.finished, row.outcome, row.about, row.kind == "private", row.calls
    )
