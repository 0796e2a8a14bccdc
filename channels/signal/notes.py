"""The little that the transport has to remember across restarts. It holds ids, and no words."""

import hashlib
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from core.channels import Desk
from core.errors import StorageError

_KEPT = 200


class Table:
    """The latest entries, kept in one of the desk's marks. A change holds in memory even if it cannot be saved."""

    def __init__(self, name: str) -> None:
        self.entries: dict[str, str] = {}
        self._name = name
        self._desk: Desk | None = None
        self._saved = "{}"

    async def load(self, desk: Desk) -> None:
        if not self._desk:
            self._saved = await desk.mark(self._name) or "{}"
            self.entries, self._desk = json.loads(self._saved), desk

    async def put(self, key: str, value: str = "") -> None:
        self.entries = dict(list((self.entries | {key: value}).items())[-_KEPT:])
        await self.save()

    async def save(self) -> None:
        if self._desk and (text := json.dumps(self.entries)) != self._saved:
            with suppress(StorageError):  # The next change saves this one too.
                await self._desk.set_mark(self._name, text)
                self._saved = text


class Notes:
    def __init__(self, listed: Sequence[str]) -> None:
        self._listed = listed
        self._uuids, self._edits, self._files, self._sent = map(Table, ("uuids", "edits", "files", "sent"))

    async def load(self, desk: Desk) -> None:
        for table in (self._uuids, self._edits, self._files, self._sent):
            await table.load(desk)

    @property
    def owners(self) -> list[str]:
        """A UUID counts only while the number that it came with is still listed."""
        return [*self._listed, *(uuid for number, uuid in self._uuids.entries.items() if number in self._listed)]

    async def recognise(self, sender: Sequence[str]) -> bool:
        """Whether that is the owner. Signal may stop telling their number at any time, so the UUID is noted."""
        for number in sender[1:]:
            if number in self._listed:
                await self._uuids.put(number, sender[0])
        return any(name in self.owners for name in sender)

    def original(self, timestamp: str) -> str:
        """An edit has a timestamp of its own, by which later edits, quotes and reactions may name the message."""
        return self._edits.entries.get(timestamp, timestamp)

    async def note_edit(self, timestamp: str, original: str) -> None:
        await self._edits.put(timestamp, original)

    async def note_files(self, message_id: str, file_ids: Sequence[str]) -> None:
        await self._files.put(message_id, json.dumps(file_ids))

    async def release_files(self, message_id: str) -> list[str]:
        file_ids: list[str] = json.loads(self._files.entries.pop(message_id, "[]"))
        await self._files.save()
        return file_ids

    async def noting_to_self(self, text: str, send: Callable[[], Awaitable[str]]) -> str:
        """An echo may outrun the reply to its send, or outlive a kill. Until there is a timestamp, a digest serves."""
        await self._sent.put(_digest(text))
        timestamp = await send()
        self._sent.entries.pop(_digest(text), None)
        await self._sent.put(timestamp)
        return timestamp

    def is_echo(self, timestamp: str, text: str) -> bool:
        return timestamp in self._sent.entries or _digest(text) in self._sent.entries


def _digest(text: str) -> str:
    """The same with and without markup, and for a long text that was cut."""
    return hashlib.sha256(re.sub(r"[\s*~`|\\]", "", text)[:200].encode(errors="replace")).hexdigest()[:16]
