"""Reads what was named, and stores whatever is new or changed."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.errors import FetchError, InputError, ModelError, PennyError
from core.evidence import Page, Section, carrier_of, shown_address
from core.messages import Status
from core.text import shorten
from memory.library import source_of
from memory.schema import Origin
from memory.schema.library import DocumentRow
from nodes.verbs.ingest import opening
from nodes.verbs.ingest.folders import files_under
from nodes.verbs.ingest.report import Kept, report
from nodes.verbs.verb import Request
from tools.plain import MAX_TITLE_CHARS, one_line
from tools.reading.passages import Reading
from tools.reading.plaintext import file_name
from tools.reading.walls import asks_for_login
from tools.verbs import Outcome
from tools.web import host_of, is_web_url, normalise


@dataclass(frozen=True)
class _Offered:
    origin: Origin
    source: str
    title: str
    digest: str
    read: Callable[[], Awaitable[Reading]]
    message_id: int | None


@dataclass(frozen=True)
class Shelver:
    request: Request
    project: str | None

    async def file(self, path: Path) -> Outcome:
        try:
            async with self._opener() as opener:
                return await self._finish([await self._file(path, opener)])
        except (InputError, ModelError) as error:
            raise _about(path.name, error) from None

    async def folder(self, folder: Path) -> Outcome:
        files, left_out = await asyncio.to_thread(files_under, folder, self.request.services.files)
        kept = []
        async with self._opener() as opener:
            for number, path in enumerate(files, 1):
                try:
                    kept.append(await self._file(path, opener, f" ({number:,} of {len(files):,})"))
                except (InputError, ModelError) as error:
                    left_out.append((str(path.relative_to(folder)), str(error)))
        if not kept and not left_out:
            raise InputError("That folder holds no documents.")
        return await self._finish(kept, [(_line(name), why) for name, why in left_out])

    async def page(self, url: str) -> Outcome:
        self._announce(f"Reading {host_of(url)}…")
        fetched = await self.request.services.web.fetch(url)
        material = opening.from_bytes(file_name(fetched.url), fetched.body, fetched.mime, fetched.charset, fetched.url)

        async def read() -> Reading:
            async with self._opener() as opener:
                reading = await opener.read(material, self._announce)
            page = Page(url=fetched.url, title=reading.title, text="\n\n".join(text for _, text in reading.passages))
            if "html" in fetched.mime and asks_for_login(url, page, fetched.body.decode("latin-1")):
                raise FetchError(
                    f"{host_of(url)} wants a login. Save the page from your browser, and give me the file."
                )
            return reading

        offered = _Offered("web", normalise(fetched.url), material.name, material.digest, read, self.request.message_id)
        try:
            return await self._finish([await self._keep(offered)])
        except (InputError, ModelError) as error:
            raise _about(material.name, error) from None

    async def attachments(self, carriers: Sequence[int]) -> Outcome:
        kept = []
        for page in (await self.request.services.memory.documents.of(carriers)).values():
            if page.kind != "transcript":
                digest, address = _digest(page.content), shown_address(page.url)
                source = normalise(address) if is_web_url(address) else f"attachment {digest[:16]}"
                read = partial(asyncio.to_thread, opening.from_attachment, page)
                kept.append(
                    await self._keep(_Offered("document", source, page.title, digest, read, carrier_of(page.url)))
                )
        if not kept:
            raise InputError("I no longer have that file, or could not read it, so I kept nothing. Send it again.")
        return await self._finish(kept)

    def _opener(self) -> aclosing[opening.Opener]:
        return aclosing(opening.Opener(self.request.services))

    async def _file(self, path: Path, opener: opening.Opener, count: str = "") -> Kept:
        name = _line(path.name)
        self._announce(f"Reading {name}{count}…")
        try:
            material = await asyncio.to_thread(opening.from_disk, path)
            read = partial(opener.read, material, lambda text: self._announce(f"{name}: {text}"))
            source = source_of(path)
            return await self._keep(_Offered("document", source, name, material.digest, read, self.request.message_id))
        except OSError as error:
            raise InputError(f"I can't open it: {error.strerror}.") from None

    async def _keep(self, offered: _Offered) -> Kept:
        library, redact = self.request.services.memory.library, self.request.services.settings.redact
        before, reading = await library.copy_of(offered.source), None
        if not offered.digest:
            reading = await offered.read()
            offered = replace(offered, digest=await asyncio.to_thread(lambda: _digest(repr(reading))))
        if before and before.digest == offered.digest:
            if self.project:
                await library.label(before.id, self.project)
            return Kept(before, "unchanged")
        reading = reading or await offered.read()
        # The owner knows a file by its name, and a page by its title.
        title = (offered.origin == "web" and reading.title) or offered.title
        document = DocumentRow(
            origin=offered.origin,
            kind=reading.kind,
            source=offered.source,
            title="Bookmarks" if reading.kind == "bookmarks" else redact(title),
            digest=offered.digest,
            project=self.project,
            message_id=offered.message_id,
        )
        passages = await asyncio.to_thread(lambda: [Section(*map(redact, each)) for each in reading.passages])
        await library.keep(document, passages)
        self.request.services.indexes.nudge()
        return Kept(document, "updated" if before else "added", len(passages), reading.remark)

    async def _finish(self, kept: Sequence[Kept], left_out: Sequence[tuple[str, str]] = ()) -> Outcome:
        """Keywords are enough to answer from. The vectors follow in the background."""
        self._announce("Indexing…")
        await self.request.services.indexes.take_in_words()
        return report(kept, left_out)

    def _announce(self, text: str) -> None:
        self.request.emit(Status(text=text, stage="reading"))


def _about(name: str, error: PennyError) -> PennyError:
    return type(error)(f"I couldn't keep “{_line(name)}”. {error}")


def _line(name: str) -> str:
    return shorten(one_line(name), MAX_TITLE_CHARS)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
