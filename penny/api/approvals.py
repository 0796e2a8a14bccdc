"""Requests that wait for the owner's yes."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, StrictBool

from core.approval import NO_LONGER_OPEN
from core.messages import Approval, Event, Failed
from penny.api.dependencies import ThePenny
from penny.api.streams import streamed
from penny.companion import Penny

router = APIRouter(prefix="/api")


class Decision(BaseModel):
    approve: StrictBool


async def with_approvals(penny: Penny, events: AsyncIterator[Event]) -> AsyncIterator[Event]:
    """While these are being read, the owner can be asked here."""
    merged: asyncio.Queue[Event | None] = asyncio.Queue()

    async def pour() -> None:
        try:
            async for event in events:
                merged.put_nowait(event)
        finally:
            merged.put_nowait(None)

    pouring = asyncio.create_task(pour())
    try:
        with penny.approvals.heard_by(merged.put_nowait):
            while event := await merged.get():
                yield event
        await pouring
    finally:
        pouring.cancel()


@router.get("/approvals")
async def open_approvals(penny: ThePenny) -> dict[str, list[Approval]]:
    return {"approvals": penny.approvals.open}


@router.get("/approvals/stream", response_class=StreamingResponse)
async def stream(penny: ThePenny) -> StreamingResponse:
    """Each request and its outcome, for as long as she runs."""

    async def until_she_stops() -> AsyncIterator[Event]:
        await penny.turns.dismissed.wait()
        yield Failed(text="Penny is stopping.", stopping=True)

    return streamed(with_approvals(penny, until_she_stops()))


@router.post("/approvals/{approval_id}", status_code=204)
async def decide(penny: ThePenny, approval_id: str, decision: Decision) -> None:
    if not penny.approvals.answer(approval_id, decision.approve):
        raise HTTPException(409, NO_LONGER_OPEN)
