"""The verbs, called directly, and the record of every call."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from core.messages import Answer, Event, Status, Time
from memory.schema.audit import Chooser, Ending
from nodes.verbs.registry import VERBS
from penny.api.dependencies import ThePenny
from penny.api.streams import job

router = APIRouter(prefix="/api")


class Performed(Answer, frozen=True):
    data: dict[str, Any]
    run_id: str


class Call(BaseModel, from_attributes=True):
    id: int
    time: Time
    run_id: str | None
    verb: str
    route: str
    chooser: Chooser
    action: str
    approved: bool
    ending: Ending
    seconds: float
    error: str


def _known(verb: str) -> str:
    if verb not in VERBS:
        raise HTTPException(404, f"There is no such verb. They are {', '.join(VERBS)}.")
    return verb


Name = Annotated[str, Depends(_known)]
Given = Annotated[dict[str, Any], Body()]


@router.get("/verbs")
async def schemas() -> dict[str, dict[str, Any]]:
    """Each verb's arguments, as a JSON schema."""
    return {name: verb.arguments.model_json_schema() for name, verb in VERBS.items()}


@router.post("/verbs/{verb}")
async def perform(penny: ThePenny, verb: Name, given: Given) -> Performed:
    """403 if a guard or the owner refuses."""
    run_id, outcome = await penny.calls.call(verb, given, lambda _: None)
    return Performed(**dict(outcome.answer), data=outcome.data, run_id=run_id)


@router.post("/verbs/{verb}/stream", response_class=StreamingResponse)
async def stream(penny: ThePenny, verb: Name, given: Given) -> StreamingResponse:
    """The same as a job: its progress, and then its text."""

    async def work(progress: Callable[[str], None]) -> str:
        def emit(event: Event) -> None:
            if isinstance(event, Status):
                progress(event.text)

        _, outcome = await penny.calls.call(verb, given, emit)
        return outcome.answer.text

    return job(work)


@router.get("/audit")
async def audit(
    penny: ThePenny,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    verb: Annotated[str | None, Query(max_length=40)] = None,
    ending: Ending | None = None,
) -> dict[str, list[Call]]:
    """Newest first. `before` is the id of the last call on the page before."""
    services = penny.services
    rows = await services.memory.audit.page(limit, before=before, verb=verb and _known(verb), ending=ending)
    zone = (await services.now()).tzinfo
    return {"calls": [Call.model_validate(row).model_copy(update={"time": row.time.astimezone(zone)}) for row in rows]}
