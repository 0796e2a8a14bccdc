"""Forgetting, from the request to the last byte. The request passes no inbox, and is stored nowhere."""

import asyncio
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from datetime import datetime, timedelta
from typing import Protocol

from pydantic import BaseModel

from core.errors import InputError
from core.logs import drop_lines
from core.markup import escape
from core.messages import Answer, checked_text
from memory.checkpoints import Checkpoints
from memory.forgetting import Doomed, Eraser, Files, Needle, Sought, files_for
from memory.schema import FactRow, MessageRow, PreferenceRow, Row
from memory.shelves import Learned, Shelves
from nodes.services import Services
from penny.forgetting.learned import sought_for
from penny.forgetting.loss import LEFT, Loss, loss_of
from penny.home import SNAPSHOTS

CONFIRM_WITHIN = timedelta(minutes=10)
_NOTHING = "Nothing that I keep matches that."
_ERASED = (
    "Erased, with all that was derived from it. Backups and exports that were made earlier still hold it. "
    "To be rid of those, run “penny backup”, delete the older files that “penny backup list” shows, "
    "and delete “replaced” in the data folder if a restore left one."
)
_YES = re.compile(r"(?:^|\s)(?:--|—)yes(?:\s|$)")
_Named = Mapping[type[Row], set[int]]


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

    async def matches(self, needle: Sought) -> int: ...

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
        loss = await self._forget(Needle(checked_text(text)), {}, erase=erase)
        zone = (await self._services.now()).tzinfo
        count = sum(group.count for group in loss.groups if group.title != LEFT)
        left = [group.listed(zone) for group in loss.groups if group.title == LEFT]
        return Forgotten(
            count=count,
            text="\n\n".join(group.listed(zone) for group in loss.groups) or _NOTHING,
            outcome="\n\n".join([_ERASED if count else _NOTHING, *left]) if erase else None,
        )

    async def forget_learned(self, row: Learned, *, erase: bool) -> Loss:
        """One entry of her memory, with the messages that it was drawn from and all else that holds its words."""
        named: dict[type[Row], set[int]] = {type(row): {row.id}}
        if isinstance(row, FactRow | PreferenceRow):
            named[MessageRow] = await Shelves(self._services.memory.database, self._services.clock).said_in(row)
        return await self._forget(sought_for(row), named, erase=erase)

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

    async def _forget(self, needle: Sought, named: _Named, *, erase: bool) -> Loss:
        if erase:
            return await asyncio.shield(self._erase(needle, named))
        doomed = await self._eraser.find(needle, named)
        return await self._loss(doomed, await self._files(doomed, needle), needle)

    async def _erase(self, needle: Sought, named: _Named) -> Loss:
        # Whatever is under way may have the text in hand. It is stopped, and starts over without it.
        async with AsyncExitStack() as pauses:
            for worker in self._workers:
                await pauses.enter_async_context(worker.paused())
            async with self._services.indexes.purging():
                doomed = await self._eraser.find(needle, named)
                # The files go first, since only the rows lead to them.
                files = await asyncio.to_thread((await self._files(doomed, needle)).erase)
                loss = await self._loss(doomed, files, needle)
                if doomed:
                    await self._eraser.erase(doomed)
            # Even with no match: an earlier request may have been cut short after its rows were gone.
            await self._checkpoints.wipe()
            if self._sandbox:
                await self._sandbox.clear()
            await asyncio.to_thread(drop_lines, self._services.settings, needle.is_in)
            await asyncio.to_thread(shutil.rmtree, self._services.settings.penny_home / SNAPSHOTS, ignore_errors=True)
            await self._services.memory.database.scour()
        return loss

    async def _files(self, doomed: Doomed, needle: Sought) -> Files:
        return await asyncio.to_thread(files_for, doomed.files, self._services.files.workspace, needle)

    async def _loss(self, doomed: Doomed, files: Files, needle: Sought) -> Loss:
        in_test = await self._sandbox.matches(needle) if self._sandbox else 0
        return await loss_of(self._eraser, doomed, files, in_test)
