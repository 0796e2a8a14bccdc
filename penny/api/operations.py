"""What `penny recover` and `penny doctor` ask of the holder."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from core.records import Purpose
from penny.api.dependencies import ThePenny
from penny.api.streams import job
from penny.operations import recovery

router = APIRouter(prefix="/api")

_Line = Annotated[str, Field(max_length=300, pattern=r"^[^\x00-\x1f]*$")]


class Outing(BaseModel):
    host: _Line
    purpose: Purpose
    sent: _Line


class Outings(BaseModel):
    entries: Annotated[list[Outing], Field(max_length=500)]


@router.post("/recover")
async def recover(penny: ThePenny) -> StreamingResponse:
    """Repair the indexes, move stuck messages on, and run what was missed."""
    return job(partial(recovery.recover, penny))


@router.post("/doctor/outings", status_code=204)
async def note_outings(penny: ThePenny, outings: Outings) -> None:
    """Put what `penny doctor` sent into the ledger."""
    for entry in outings.entries:
        await penny.services.memory.ledger.record(entry.host, entry.purpose, entry.sent)
