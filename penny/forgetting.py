"""Forgetting, from the request to the last byte. The request passes no inbox, and is stored nowhere."""

import asyncio
import re
import shutil
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from datetime import datetime, timedelta
from typing import Protocol

from pydantic import BaseModel

from core.errors import InputError
from core.logs import drop_lines
from core.markup import escape
from core.messages import Answer, checked_text
from core.text import shorten
from memory.checkpoints import Checkpoints
from memory.forgetting import Doomed, Eraser, Needle
from memory.schema import FactRow, KnowledgeRow, MessageRow, PreferenceRow, ProfileRow, Row, ScheduleRow, ThoughtRow
from nodes.services import Services
from penny.home import SNAPSHOTS

CONFIRM_WITHIN = timedelta(minutes=10)
_SHOWN = 8
_KINDS: dict[type[Row], str] = {
    MessageRow: "Messages",
    FactRow: "Facts and decisions",
    PreferenceRow: "Likes and dislikes",
    KnowledgeRow: "Page summaries",
    ThoughtRow: "Thoughts",
    ScheduleRow: "Schedules and reminders",
    ProfileRow: "Your profile",
}
_NOTHING = "Nothing that I keep matches that."
_ERASED = "Erased, with all that was derived from it. Backups and exports that you made earlier still hold it."
_YES = re.compile(r"(?:^|\s)(?:--|—)yes(?:\s|$)")


class Forgotten(BaseModel):
    count: int
    text: str
    """The matches, in plain text."""
    outcome: str | None = None
    """Set once they are erased."""


class Worker(Protocol):
    def paused(self) -> AbstractAsyncContextManager[None]: ...


class Scratch(Protocol):
    """Test mode's words. They are not worth sorting through, so forgetting anything clears them all."""

    async def matches(self, needle: Needle) -> int: ...

    async def clear(self) -> None: ...


class Forgetter:
    def __init__(
        self, services: Services, workers: Sequence[Worker], checkpoints: Checkpoints, sandbox: Scratch | None = None
    ) -> None:
        self._sandbox = sandbox
        self._services = services
        self._workers = workers
        self._checkpoints = checkpoints
        self._eraser = Eraser(services.memory.database, services.clock)
        self._asked: dict[str, tuple[str, datetime]] = {}

    async def forget(self, text: str, *, erase: bool) -> Forgotten:
        needle = Needle(checked_text(text))
        if erase:
            return await asyncio.shield(self._erase(needle))
        return await self._listed(await self._eraser.find(needle), needle)

    async def command(self, channel: str, typed: str) -> Answer:
        """`/forget TEXT` shows the matches, and `/forget yes` on the same channel then erases them."""
        now = self._services.clock.now()
        text, erase = _YES.sub(" ", typed).strip(), bool(_YES.search(typed))
        before, asked_at = self._asked.pop(channel, ("", now))
        if text.lower() == "no":
            return Answer(text="Nothing was erased.")
        if text.lower() == "yes" or (erase and not text):
            text, erase = before if now - asked_at <= CONFIRM_WITHIN else "", True
        try:
            if not text:
                raise InputError(
                    "Tell me what to forget: /forget TEXT shows the matches, and /forget TEXT --yes erases."
                )
            found = await self.forget(text, erase=erase)
        except InputError as error:
            return Answer(text=escape(str(error)))
        if found.count and not erase:
            self._asked[channel] = text, now
            return Answer(text=f"{escape(found.text)}\n\nSend `/forget yes` to erase all of that for good.")
        return Answer(text=escape(found.outcome or found.text))

    async def _erase(self, needle: Needle) -> Forgotten:
        # Whatever is under way may have the text in hand. It is stopped, and starts over without it.
        async with AsyncExitStack() as pauses:
            for worker in self._workers:
                await pauses.enter_async_context(worker.paused())
            async with self._services.indexes.purging():
                doomed = await self._eraser.find(needle)
                found = await self._listed(doomed, needle)
                if doomed:
                    await self._eraser.erase(doomed)
            # Even with no match: an earlier request may have been cut short after its rows were gone.
            await self._checkpoints.wipe()
            if self._sandbox:
                await self._sandbox.clear()
            await asyncio.to_thread(drop_lines, self._services.settings, needle.is_in)
            await asyncio.to_thread(shutil.rmtree, self._services.settings.penny_home / SNAPSHOTS, ignore_errors=True)
            await self._services.memory.database.scour()
        return found.model_copy(update={"outcome": _ERASED if found.count else _NOTHING})

    async def _listed(self, doomed: Doomed, needle: Needle) -> Forgotten:
        zone = self._services.local_time(await self._services.memory.profile.get()).tzinfo
        sections = []
        for table, title in _KINDS.items():
            if count := len(doomed.rows[table]):
                lines = [
                    f"- {f'{time.astimezone(zone):%d %b %Y}: ' if time else ''}{shorten(' '.join(text.split()), 140)}"
                    for time, text in await self._eraser.shown(table, doomed, _SHOWN)
                ]
                more = [f"- and {count - _SHOWN:,} more"] * (count > _SHOWN)
                sections.append("\n".join([f"{title} ({count:,}):", *lines, *more]))
        if records := sum(len(rows) for table, rows in doomed.rows.items() if table not in _KINDS):
            sections.append(f"Entries in the run log and the ledger: {records:,}")
        if in_test := await self._sandbox.matches(needle) if self._sandbox else 0:
            sections.append(f"Entries in test mode, whose whole memory goes: {in_test:,}")
        return Forgotten(count=len(doomed) + in_test, text="\n\n".join(sections) or _NOTHING)
