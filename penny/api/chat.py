"""Talking to her."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from core.conversation import Introduction
from core.messages import Failed, Replied, Reply
from penny import __version__
from penny.api.approvals import with_approvals
from penny.api.dependencies import ThePenny
from penny.api.streams import streamed
from penny.commands import offered
from penny.commands.model import describe, describe_offer

router = APIRouter(prefix="/api")


class Said(BaseModel, coerce_numbers_to_str=True):
    text: Annotated[str, Field(strict=True)]
    id: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    channel: Literal["api", "terminal"] = "api"
    reply_to: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """The id of a message that this one quotes."""
    approvals: bool = True
    """Whether someone at this stream can answer an approval."""


@router.post("/chat")
async def chat(penny: ThePenny, said: Said) -> Reply:
    """One message and its reply. The same `id` again gives the same reply."""
    events = await penny.hear(said.channel, said.id, said.text, said.reply_to)
    [last] = [event async for event in events if isinstance(event, Replied | Failed)]
    if isinstance(last, Failed):
        raise HTTPException(503, last.text)
    return last


@router.post("/chat/stream", response_class=StreamingResponse)
async def stream(penny: ThePenny, said: Said) -> StreamingResponse:
    """The same as server-sent events. Closing the stream does not cancel the turn."""
    events = await penny.hear(said.channel, said.id, said.text, said.reply_to)
    return streamed(with_approvals(penny, events) if said.approvals else events)


@router.post("/chat/{run_id}/cancel")
async def cancel(penny: ThePenny, run_id: str) -> dict[str, bool]:
    """`cancelled` is false if the turn had already ended."""
    if await penny.turns.cancel(run_id):
        return {"cancelled": True}
    if not await penny.services.memory.inbox.reply(run_id):
        raise HTTPException(404, "There is no such run. Take the run_id from the stream's first event.")
    return {"cancelled": False}


@router.get("/about")
async def about(penny: ThePenny) -> Introduction:
    status = await penny.services.model.status()
    return Introduction(
        version=__version__,
        model=describe(status),
        offer=describe_offer(status),
        search=penny.services.search.disclosure,
        commands={command.name: command.summary for command in offered(penny.services.settings)},
    )
