"""The shared history, and the outbox of a channel that collects its own messages."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from core.messages import Message, Role
from penny.api.dependencies import ThePenny

router = APIRouter()


class History(BaseModel):
    messages: list[Message]
    next: int | None = None
    """The `before` that gives the next page."""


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
    zone = penny.services.local_time(await memory.profile.get()).tzinfo
    found = await memory.messages.page(limit + 1, before=before, offset=offset, role=role, channel=channel)
    page = [message.model_copy(update={"time": message.time.astimezone(zone)}) for message in found[:limit]]
    return History(messages=page, next=page[-1].id if len(found) > limit else None)


@router.get("/outbox")
async def outbox(
    penny: ThePenny, channel: Literal["terminal"], wait: Annotated[float, Query(ge=0, le=300)] = 0
) -> History:
    """Unconfirmed messages, oldest first. If there are none, waits up to `wait` seconds for one."""
    return History(messages=await penny.turns.undelivered(channel, wait))


@router.post("/outbox/{run_id}/confirm", status_code=204)
async def confirm(penny: ThePenny, run_id: str) -> None:
    await penny.services.memory.outbox.confirm(run_id)
