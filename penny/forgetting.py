"""Forgetting, from the request to the last byte. The request passes no inbox, and is stored nowhere."""

import asyncio
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from core.errors import InputError
from core.logs import drop_lines
from core.markup import escape
from core.messages import Answer, Time, checked_text
from core.text import shorten
from memory.checkpoints import Checkpoints
from memory.forgetting import Doomed, Eraser, Files, Needle, Phrases, Sought, files_for
from memory.schema import (
    DomainRow,
    FactRow,
    KnowledgeRow,
    MessageRow,
    PreferenceRow,
    ProfileRow,
    Row,
    ScheduleRow,
    ThoughtRow,
)
from memory.schema.audit import AuditRow
from memory.schema.digest import DigestRow
from memory.schema.journal import JournalRow
from memory.schema.library import DocumentRow, PassageRow
from memory.schema.notes import NoteRow
from memory.schema.watches import WatchRow
from memory.shelves import Learned, Shelves
from nodes.services import Services
from penny.home import SNAPSHOTS
from tools.web import normalise, urls_in

CONFIRM_WITHIN = timedelta(minutes=10)
_SHOWN = 8
_FILES_NAMED = 100
_KINDS: dict[type[Row], str] = {
    MessageRow: "Messages",
    FactRow: "Facts and decisions",
    PreferenceRow: "Likes and dislikes",
    KnowledgeRow: "Page summaries",
    ThoughtRow: "Thoughts",
    ScheduleRow: "Schedules and reminders",
    JournalRow: "Journal entries",
    DocumentRow: "Documents in the library",
    PassageRow: "Passages of documents",
    NoteRow: "Notes that other agents saved",
    WatchRow: "Watches",
    DigestRow: "Notices that wait for the digest",
    AuditRow: "Entries in the audit log",
    DomainRow: "Allowed and blocked sites",
    ProfileRow: "Your profile",
}
_LEFT = "Files that are yours to delete, which I leave"
_NOTHING = "Nothing that I keep matches that."
_ERASED = (
    "Erased, with all that was derived from it. Backups and exports that were made earlier still hold it. "
    "To be rid of those, run “penny backup”, delete the older files that “penny backup list” shows, "
    "and delete “replaced” in the data folder if a restore left one."
)
_YES = re.compile(r"(?:^|\s)(?:--|—)yes(?:\s|$)")


_Named = Mapping[type[Row], set[int]]


class Example(BaseModel):
    time: Time | None
    text: str


class Group(BaseModel):
    title: str
    count: int
    examples: list[Example] = []


class Loss(BaseModel):
    """All that goes, kind by kind, and last the owner's files, which stay."""

    groups: list[Group]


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
        count = sum(group.count for group in loss.groups if group.title != _LEFT)
        left = [_listed(group, zone) for group in loss.groups if group.title == _LEFT]
        return Forgotten(
            count=count,
            text="\n\n".join(_listed(group, zone) for group in loss.groups) or _NOTHING,
            outcome="\n\n".join([_ERASED if count else _NOTHING, *left]) if erase else None,
        )

    async def forget_learned(self, row: Learned, *, erase: bool) -> Loss:
        """One entry of her memory, with the messages that it was drawn from and all else that holds its words."""
        named: dict[type[Row], set[int]] = {type(row): {row.id}}
        if isinstance(row, FactRow | PreferenceRow):
            named[MessageRow] = await Shelves(self._services.memory.database, self._services.clock).said_in(row)
        return await self._forget(_sought(row), named, erase=erase)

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
        groups = []
        kinds = [(title, table, doomed.rows[table]) for table, title in _KINDS.items()]
        kinds.append(("What a watch last saw; the watch stays", WatchRow, doomed.sightings))
        for title, table, ids in kinds:
            if count := len(ids):
                newest = await self._eraser.shown(table, ids, _SHOWN)
                examples = [Example(time=time, text=shorten(" ".join(text.split()), 140)) for time, text in newest]
                groups.append(Group(title=title, count=count, examples=examples))
        if files.hers:
            groups.append(_named("Files that I made to send you", files.hers[:_SHOWN], len(files.hers)))
        if records := sum(len(rows) for table, rows in doomed.rows.items() if table not in _KINDS):
            groups.append(Group(title="Entries in the run log and the ledger", count=records))
        if in_test := await self._sandbox.matches(needle) if self._sandbox else 0:
            groups.append(Group(title="Entries in test mode, whose whole memory goes", count=in_test))
        if files.owners:
            groups.append(_named(_LEFT, files.owners[:_FILES_NAMED], len(files.owners)))
        return Loss(groups=groups)


def _named(title: str, paths: Sequence[Path], count: int) -> Group:
    names = [os.fsencode(path).decode(errors="replace") for path in paths]
    return Group(title=title, count=count, examples=[Example(time=None, text=name) for name in names])


def _listed(group: Group, zone: tzinfo | None) -> str:
    if not group.examples:
        return f"{group.title}: {group.count:,}"
    lines = [
        f"- {f'{each.time.astimezone(zone):%d %b %Y}: ' if each.time else ''}{each.text}" for each in group.examples
    ]
    more = [f"- and {group.count - len(lines):,} more"] * (group.count > len(lines))
    return "\n".join([f"{group.title} ({group.count:,}):", *lines, *more])


class _SummedUp:
    """A page's summary, and whatever names that page. As words, its address would match its whole site."""

    def __init__(self, page: KnowledgeRow) -> None:
        self._summary, self._url = Phrases(page.summary), normalise(page.url)

    def is_in(self, text: str) -> bool:
        return self._summary.is_in(text) or any(normalise(url) == self._url for url in urls_in(text))


def _sought(row: Learned) -> Sought:
    match row:
        case KnowledgeRow():
            return _SummedUp(row)
        case NoteRow():  # Another agent chose its words, which must not cost the owner their own.
            return Phrases()
        case FactRow():
            return Phrases(row.text, row.quote)
        case PreferenceRow():
            try:
                return Needle(row.topic)
            except InputError:  # "It" and "The Who" have no word that sets them apart.
                return Phrases(row.topic) if " " in row.topic else Phrases()
