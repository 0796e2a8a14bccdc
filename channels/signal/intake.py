"""From the bridge to the desk. The bridge hands each message over once, so it is held here until it is stored."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from channels.signal.bridge import Bridge
from channels.signal.envelopes import LONG_TEXT, Heard, heard_in, objects_in
from channels.signal.notes import Notes
from core.channels import PROGRESS, Attachment, Desk, Incoming, Reaction
from core.errors import ChannelError, StorageError, TooLargeError

log = logging.getLogger(__name__)

_MAX_HELD = 10_000
_STOP_SECONDS = 30
_WARN_SECONDS = 3
"""A signal ends her process long before `_STOP_SECONDS` are up, so the warning cannot wait for those."""
_MAY_BE_LOST = "She may stop before all that Signal handed over is stored. Send again what gets no answer."
_IDLE_PAUSES = 8
"""Each poll starts a process on the bridge, so the pause between empty ones grows to this many."""
_UNREADABLE = (
    "The Signal bridge could not read something. If messages go missing, update it, "
    "or trust your new safety number as docs/signal.md shows."
)


class Intake:
    def __init__(self, bridge: Bridge, notes: Notes, number: str, pause: float) -> None:
        self._bridge, self._notes, self._number, self._pause = bridge, notes, number, pause
        self._held: asyncio.Queue[Heard] = asyncio.Queue()
        self._storing: asyncio.Task[None] | None = None
        self._polling: asyncio.Task[bool] | None = None
        self._warned: set[str] = set()

    async def listen(self, desk: Desk, *, pushed: bool) -> None:
        # Storing outlives a connection, so that neither reading nor reconnecting ever waits for the desk.
        self._storing = self._storing or asyncio.create_task(self._store(desk))
        try:
            await (self._bridge.stream(desk.connected, self._hold) if pushed else self._keep_polling(desk))
        except asyncio.CancelledError:
            await self.finish()
            raise

    async def finish(self) -> None:
        """Stores what has been read, and what a poll under way still brings."""
        if not (storing := self._storing):
            return
        self._storing = None
        warning = asyncio.get_running_loop().call_later(_WARN_SECONDS, log.warning, _MAY_BE_LOST)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_STOP_SECONDS):
                    if self._polling:
                        await asyncio.gather(self._polling, return_exceptions=True)
                    await self._held.join()
        finally:
            warning.cancel()
            storing.cancel()
            await asyncio.wait([storing])

    async def _keep_polling(self, desk: Desk) -> None:
        pauses = 1
        while True:
            await self._held.join()  # What is not yet read is safe on Signal's server.
            self._polling = asyncio.create_task(self._poll())
            pauses = 1 if await asyncio.shield(self._polling) else min(pauses * 2, _IDLE_PAUSES)
            desk.connected()
            await asyncio.sleep(self._pause * pauses)

    async def _poll(self) -> bool:
        """Whether anything came."""
        self._hold(text := await self._bridge.poll())
        return "{" in text

    def _hold(self, text: str) -> None:
        for item in objects_in(text):
            if item.get("exception") or item.get("error"):
                self._warn_once(_UNREADABLE)
            if not item.get("envelope") or item.get("account") not in (self._number, None):
                continue
            try:
                heard = heard_in(item["envelope"], self._number)
            except ValueError:
                self._warn_once("The Signal bridge sent an envelope of an unknown shape, which was skipped.")
                continue
            if self._held.qsize() >= _MAX_HELD:
                self._warn_once(f"{_MAX_HELD:,} Signal messages wait to be stored, so further ones are lost.")
            elif heard:
                self._held.put_nowait(heard)

    async def _store(self, desk: Desk) -> None:
        heard = None
        while True:
            heard = heard or await self._held.get()
            try:
                await self._pass_on(desk, heard)
            except StorageError as error:
                self._warn_once(f"A Signal message is held in memory until it can be stored. {error}")
                await asyncio.sleep(self._pause)
                continue
            except Exception:
                log.exception("A Signal message was skipped")
            heard = None
            self._held.task_done()

    async def _pass_on(self, desk: Desk, heard: Heard) -> None:
        notes = self._notes
        is_owner, is_linked = await notes.recognise(heard.sender), self._number in notes.owners
        if is_linked and not is_owner:  # On the owner's own number, these are their friends.
            return
        if isinstance(heard, Reaction):
            if not (is_linked and heard.emoji in PROGRESS.values()):
                await desk.reacted(replace(heard, target=notes.original(heard.target)))
        elif not (is_linked and notes.is_echo(heard.edit or heard.ref.id, heard.text)):
            await desk.received(await self._completed(heard) if is_owner else heard)

    async def _completed(self, message: Incoming) -> Incoming:
        notes = self._notes
        ref = replace(message.ref, id=notes.original(message.ref.id))
        message = replace(message, ref=ref, quoted=message.quoted and notes.original(message.quoted))
        if message.edit:
            await notes.note_edit(message.edit, ref.id)
        if message.attachments:
            # The reply to the old wording must not take away a file that the new one needs.
            await notes.note_files(ref.id, [] if message.edit else [each.reference for each in message.attachments])
        long_text = next((each for each in message.attachments if each.mime == LONG_TEXT), None)
        return await self._with_whole_text(message, long_text) if long_text else message

    async def _with_whole_text(self, message: Incoming, long_text: Attachment) -> Incoming:
        """Newer bridges have merged it already. If it cannot be had now, it stays a file for the turn to fetch."""
        others = [each for each in message.attachments if each is not long_text]
        if long_text.size and len(message.text.encode(errors="replace")) >= long_text.size:
            return replace(message, attachments=others)
        with suppress(ChannelError, TooLargeError):
            whole = await self._bridge.download(long_text.reference)
            return replace(message, text=whole.decode(errors="replace"), attachments=others)
        return replace(message, attachments=[*others, replace(long_text, name="message.txt", mime="text/plain")])

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning("%s", text)
