"""The `Channel`: on a number of her own, or in the owner's Note to Self."""

import base64
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from channels.markup import render
from channels.signal.bridge import Bridge
from channels.signal.intake import Intake
from channels.signal.notes import Notes
from channels.signal.refusals import RejectedError
from core.channels import PROGRESS, Attachment, Desk, Enclosure, Outgoing, Ref
from core.errors import ChannelError
from core.messages import Answer, Stage
from core.settings import Settings

_QUOTED_CHARS = 300


class Signal:
    name = "signal"
    has_buttons = False
    max_file_bytes = 100_000_000
    owners_setting = "SIGNAL_OWNER"
    reconnect_seconds = 2.0
    """A bridge that has started drains the account at once, whether she is there or not."""

    def __init__(self, settings: Settings) -> None:
        assert settings.signal_number
        self._number = settings.signal_number
        self._bridge, self._notes = Bridge(settings), Notes(settings.signal_owner or [self._number])
        self._intake = Intake(self._bridge, self._notes, self._number, settings.channel_retry_seconds)
        self._is_checked = False
        self._shown = PROGRESS["thinking"]
        self.host = self._bridge.host

    @property
    def owners(self) -> Collection[str]:
        return self._notes.owners

    async def check(self) -> str | None:
        await self._bridge.pushes()
        await self._bridge.check_account()
        return None

    async def listen(self, desk: Desk) -> None:
        await self._notes.load(desk)
        pushed = await self._bridge.pushes()
        if not self._is_checked:  # Only once, since every moment before a reconnection can lose a message.
            await self._bridge.check_account()
            self._is_checked = True
        await self._intake.listen(desk, pushed=pushed)

    async def home(self, last: str | None) -> str:
        return last if last and last in self.owners else self._notes.owners[0]

    def parts(self, answer: Answer) -> list[str]:
        return render(answer, "signal")

    async def send(self, message: Outgoing) -> Sequence[str]:
        extras: dict[str, object] = {}
        if quoted := message.quoting:
            await self._delete_files(quoted)
            extras = {
                "quote_timestamp": int(quoted.id),
                "quote_author": quoted.address,
                "quote_message": message.quoted_text[:_QUOTED_CHARS],
            }
        if message.file:
            file = _as_data_address(message.file)
            with suppress(RejectedError):
                return [await self._send(message.address, message.text, extras | {"base64_attachments": [file]})]
        return [await self._send(message.address, message.text, extras)]

    async def typing(self, address: str) -> None:
        if address != self._number:  # Note to Self shows none.
            await self._bridge.typing(address)

    async def progress(self, ref: Ref, stage: Stage | None) -> None:
        self._shown = PROGRESS[stage] if stage else self._shown
        await self._bridge.react(ref.address, ref.id, self._shown, remove=not stage)
        if not stage and ref.address != self._number:
            await self._bridge.typing(ref.address, stop=True)

    async def settle(self, prompt: Ref, text: str) -> None:
        await self._notes.note_edit(
            await self._send(prompt.address, text, {"edit_timestamp": int(prompt.id)}), prompt.id
        )

    async def download(self, attachment: Attachment) -> bytes:
        return await self._bridge.download(attachment.reference)

    async def aclose(self) -> None:
        await self._intake.finish()
        await self._bridge.aclose()

    async def _send(self, address: str, text: str, extras: Mapping[str, object]) -> str:
        send = partial(self._bridge.send, address, text, extras)
        return await (self._notes.noting_to_self(text, send) if self._number in self.owners else send())

    async def _delete_files(self, answered: Ref) -> None:
        """Once there is a reply, no turn can need them again."""
        for file_id in await self._notes.release_files(answered.id):
            with suppress(ChannelError):
                await self._bridge.delete(file_id)


def _as_data_address(file: Enclosure) -> str:
    """The bridge cuts it at its punctuation, so the name must hold none of that."""
    name = re.sub(r"[^\w.-]", "_", file.name)
    return f"data:{file.mime};{f'filename={name};' * bool(name)}base64,{base64.b64encode(file.data).decode()}"
