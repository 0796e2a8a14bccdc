"""`/ws`. Each subject attends a socket for as long as it is open."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from fastapi import APIRouter, WebSocket

from channels.browser.frames import Changed, Heartbeat, Topic, Welcome
from channels.browser.session import BROKEN, REVOKED, Session
from core.errors import StorageError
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
    "notes": "memory",
    "parameters": "settings",
    "profile": "settings",
    "domains": "domains",
    "devices": "devices",
    "apps": "apps",
    "runs": "runs",
}
"""By the table that was written."""
_GATHER_SECONDS = 0.25
_SEEN_EVERY = timedelta(hours=1)


@router.websocket("/ws")
async def socket(websocket: WebSocket) -> None:
    penny: Penny = websocket.app.state.penny
    await websocket.accept(SUBPROTOCOL if SUBPROTOCOL in websocket.scope["subprotocols"] else None)
    session = Session(websocket, websocket.state.device)
    session.send(Welcome(version=__version__, device=session.device))
    async with _announce_changes(penny, session), chat.attend(penny, session), penny.tabs.attend(session):
        await _keep_in_touch(penny, session)
        await session.run()


async def _keep_in_touch(penny: Penny, session: Session) -> None:
    """An add-on stays connected for weeks, so its heartbeats count as being seen."""
    clock, devices = penny.services.clock, penny.services.memory.devices
    due = clock.now()

    async def note() -> None:
        nonlocal due
        if session.device and clock.now() >= due:
            due = clock.now() + _SEEN_EVERY
            with suppress(StorageError):  # With a full disk, the pages can still be read.
                await devices.seen(session.device.id)

    async def answer(beat: Heartbeat) -> None:
        await note()
        session.send(beat)

    session.on(Heartbeat, answer)
    await note()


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
    # If it fails, the page would go stale unawares, and a revoked device would stay.
    announcing.add_done_callback(lambda _: session.close(BROKEN))
    try:
        with memory.database.watched_by(note):
            yield
    finally:
        announcing.cancel()
