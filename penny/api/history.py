"""The shared history, and the outbox of a channel that collects its own messages."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from channels.browser.chat_frames import CHANNEL
from channels.browser.prose import Node, gist, prose
from core.messages import Message, Role
from memory.transcript import Entry
from penny.api.dependencies import ThePenny

router = APIRouter(prefix="/api")


class History(BaseModel):
    messages: list[Message]
    next: int | None = None
    """The `before` that gives the next page."""


class Shown(Entry, frozen=True):
    prose: list[Node] | None


class Transcript(BaseModel):
    messages: list[Shown]
    next: int | None
    testing: bool
    """Whether the browsers are in test mode."""


@router.get("/messages")
async def messages(
    penny: ThePenny,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    offset: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    role: Role | None = None,
    channel: Annotated[str | None, Query(max_length=40)] = None,
) -> History:
    """Newest first, with times in the owner's zone."""
    memory = penny.services.memory
    zone = (await penny.services.now()).tzinfo
    found = await memory.messages.page(limit + 1, before=before, offset=offset, role=role, channel=channel)
    page = [
        each.model_copy(update={"time": each.time.astimezone(zone), "sources": [s.as_shown() for s in each.sources]})
        for each in found[:limit]
    ]
    return History(messages=page, next=page[-1].id if len(found) > limit else None)


@router.get("/transcript")
async def transcript(
    penny: ThePenny,
    limit: Annotated[int, Query(ge=1, le=200)] = 40,
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
) -> Transcript:
    """The history as a page shows it, newest first."""
    found = await penny.services.memory.messages.transcript(limit + 1, before)
    return Transcript(
        messages=await asyncio.to_thread(lambda: [_shown(entry) for entry in found[:limit]]),
        next=found[limit - 1].id if len(found) > limit else None,
        testing=await penny.sandbox.is_on(CHANNEL),
    )


def _shown(entry: Entry) -> Shown:
    """What the owner typed is shown as typed."""
    fields = dict(entry) | {"quoted": entry.quoted and gist(entry.quoted)}
    return Shown(**fields, prose=prose(entry.text) if entry.role == "assistant" else None)


@router.get("/outbox")
async def outbox(
    penny: ThePenny, channel: Literal["terminal"], wait: Annotated[float, Query(ge=0, le=300)] = 0
) -> History:
    """Unconfirmed messages, oldest first. If there are none, waits up to `wait` seconds for one."""
    return History(messages=await penny.turns.undelivered(channel, wait))


@router.post("/outbox/{run_id}/confirm", status_code=204)
async def confirm(penny: ThePenny, run_id: str) -> None:
    await penny.services.memory.outbox.confirm(run_id)
