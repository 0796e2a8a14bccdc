"""The prompt log: the runs, and all that each one did."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel

from core.messages import Time
from memory.paging import BOOKMARK
from memory.runs import Record, Step
from nodes.state import Trace
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class Run(BaseModel, from_attributes=True):
    id: str
    graph: str
    started: Time
    finished: Time | None
    outcome: str | None
    about: str | None
    private: bool
    calls: int


class Listing(BaseModel):
    runs: list[Run]
    older: str | None
    """Give it as `before` for the next page."""


class Sent(BaseModel, from_attributes=True):
    host: str
    sent: str


class Visit(BaseModel):
    url: str
    title: str
    problem: str


class Call(BaseModel, from_attributes=True):
    id: int
    purpose: str
    model: str
    messages: list[dict[str, Any]]
    """Empty once forgetting has blanked the call."""
    response: str
    thinking: str
    prompt_tokens: int | None
    reply_tokens: int | None
    seconds: float
    outcome: str
    error: str


class Inside(BaseModel):
    run: Run
    steps: list[Step]
    queries: list[Sent]
    pages: list[Visit]
    problems: list[str]
    calls: list[Call]


@router.get("/runs")
async def listing(
    penny: ThePenny,
    graph: Annotated[str | None, Query(max_length=40)] = None,
    before: Annotated[str | None, Query(pattern=BOOKMARK)] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 30,
) -> Listing:
    """Newest first."""
    found = await penny.services.memory.runs.listed(graph, before, limit)
    return Listing(runs=[Run.model_validate(run) for run in found.rows], older=found.older)


@router.get("/runs/{run_id}")
async def inside(penny: ThePenny, run_id: str) -> Inside:
    if not (record := await penny.services.memory.runs.record(run_id)):
        raise HTTPException(404, "There is no such run. It may have been forgotten, or be older than RUN_LOG_DAYS.")
    # Commands keep notes of their own in a trace.
    trace = Trace.model_validate({name: value for name, value in record.trace.items() if name in Trace.model_fields})
    return Inside(
        run=Run.model_validate(record.summary),
        steps=record.steps,
        queries=[Sent.model_validate(row) for row in record.queries],
        pages=_visits(record, trace),
        problems=_problems(trace),
        calls=[Call.model_validate(row) for row in record.calls],
    )


def _visits(record: Record, trace: Trace) -> list[Visit]:
    """A run that broke off has no trace, but its pages are kept."""
    failed = {url: problem for lookup in trace.lookups for url, problem in lookup.visits.items() if problem}
    return [
        Visit(url=url, title=record.titles.get(url, ""), problem=failed.get(url, "")) for url in record.titles | failed
    ]


def _problems(trace: Trace) -> list[str]:
    unconfirmed = [f"Not confirmed: “{sentence}”: {why}" for sentence, why in trace.failures]
    return [text for text in (*(lookup.problem for lookup in trace.lookups), trace.model_problem, *unconfirmed) if text]
