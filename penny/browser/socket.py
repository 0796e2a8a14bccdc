"""`/ws`. Each subject attends a socket for as long as it is open."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fastapi import APIRouter, WebSocket

from channels.browser.frames import Changed, Topic, Welcome
from channels.browser.session import REVOKED, Session
from penny import __version__
from penny.api.guard import SUBPROTOCOL
from penny.browser import chat
from penny.companion import Penny

router = APIRouter()

_TOPICS: dict[str, Topic] = {
    "messages": "messages",
    "reactions": "messages",
    "thoughts": "thoughts",
    "schedules": "schedules",
    "facts": "memory",
    "preferences": "memory",
    "knowledge": "memory",
    "parameters": "settings",
    "profile": "settings",
    "domains": "domains",
    "devices": "devices",
    "runs": "runs",
}
"""By the table that was written."""
_GATHER_SECONDS = 0.25


@router.websocket("/ws")
async def socket(websocket: WebSocket) -> None:
    penny: Penny = websocket.app.state.penny
    await websocket.accept(SUBPROTOCOL if SUBPROTOCOL in websocket.scope["subprotocols"] else None)
    session = Session(websocket, websocket.state.device)
    session.send(Welcome(version=__version__, device=session.device))
    async with _announce_changes(penny, session), chat.attend(penny, session), penny.tabs.attend(session):
        await session.run()


@asynccontextmanager
async def _announce_changes(penny: Penny, session: Session) -> AsyncIterator[None]:
    memory, device = penny.services.memory, session.device
    topics, stirred = set[Topic](), asyncio.Event()

    def note(tables: Collection[str]) -> None:
        topics.update(_TOPICS[table] for table in tables if table in _TOPICS)
        if topics:
            stirred.set()

    async def announce() -> None:
        while await stirred.wait():
            stirred.clear()
            changed = Changed(topics=sorted(topics))
            topics.clear()
            if device and "devices" in changed.topics and all(d.id != device.id for d in await memory.devices.all()):
                session.close(REVOKED)
            session.send(changed)
            await asyncio.sleep(_GATHER_SECONDS)

    announcing = asyncio.create_task(announce())
    try:
        with memory.database.watched_by(note):
            if device:
                await memory.devices.seen(device.id)
            yield
    finally:
        announcing.cancel()
