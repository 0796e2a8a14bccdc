"""The ingest verb: a file, a folder, a page or the bookmarks become passages that answers can cite."""

import asyncio
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import model_validator

from core.errors import InputError
from core.text import shorten
from nodes.verbs.ingest.firefox import bookmarks_database, guarded
from nodes.verbs.ingest.shelving import Shelver
from nodes.verbs.ingest.speech import ATTACHED, BOOKMARKS, heard
from nodes.verbs.verb import Arguments, Request, Verb, at_most
from tools.verbs import Action
from tools.web.guard import checked_url

_TYPES = {"web": "url", "page": "url", "link": "url", "directory": "folder", "photo": "image", "picture": "image"}
_TYPES |= dict.fromkeys(("document", "pdf", "docx", "csv", "text", "markdown", "html"), "file")
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*://|www\.", re.IGNORECASE)


class IngestArguments(Arguments, frozen=True):
    """Keep a path, URL, "bookmarks" or "attachment" in the library."""

    source: Annotated[str, at_most(8000)]
    source_type: Literal["file", "url", "audio", "video", "image", "folder", "bookmarks"] | None = None
    project: Annotated[str, at_most(100)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        given = {name: value for name, value in given.items() if name != "interactive"}
        if isinstance(kind := given.get("source_type"), str):
            given["source_type"] = _TYPES.get(kind := kind.strip().lower(), kind) or None
        if given.get("source_type") == "bookmarks" and not given.get("source"):
            given["source"] = "bookmarks"
        return given


async def _prepare(request: Request, arguments: IngestArguments) -> Action:
    """What a file is goes by its content. The type only settles whether `source` is an address."""
    source, project = _unquoted(arguments.source), (arguments.project or "").removeprefix("#").lower()
    shelver = Shelver(request, project or None)

    def keeping(what: str) -> str:
        return f"Read {what} into the library" + f", under #{project}" * bool(project)

    if ATTACHED.fullmatch(source):
        if not (carriers := request.situation.carriers if request.situation else []):
            raise InputError("I have no file at hand. Send it with “keep this”, or name it: /ingest PATH")
        return Action(keeping("what you sent"), "changes", partial(shelver.attachments, carriers))
    if BOOKMARKS.fullmatch(source):
        path = await asyncio.to_thread(bookmarks_database, request)
        return Action(keeping(f"the bookmarks in {path}"), "changes", partial(shelver.file, path), (source,))
    if source.lower().startswith("file:"):
        source = _path_of(source)
    elif _ADDRESS.match(source) or (arguments.source_type == "url" and not source.startswith(("/", "~", "."))):
        url = source if "://" in source else f"https://{source}"
        shown = checked_url(url).copy_with(userinfo=b"")
        return Action(keeping(str(shown)), "changes", partial(shelver.page, url), (source,))
    path, is_folder = await asyncio.to_thread(_located, request, source)
    if is_folder:
        return Action(keeping(f"every document under {path}"), "changes", partial(shelver.folder, path), (source,))
    return Action(keeping(str(path)), "changes", partial(shelver.file, path), (source,))


def _located(request: Request, source: str) -> tuple[Path, bool]:
    """The real path, and whether it is a folder."""
    path = guarded(request, source)
    try:
        path.stat()
    except OSError as error:
        workspace = request.services.files.workspace
        hint = "Check the path." if source.startswith(("/", "~")) else f"A relative path starts at {workspace}."
        raise InputError(f"I can't open {shorten(source, 200)}: {error.strerror}. {hint}") from None
    return path, path.is_dir()


def _unquoted(source: str) -> str:
    return source[1:-1] if source[:1] + source[-1:] in ('""', "''", "“”", "<>", "``") else source


def _path_of(address: str) -> str:
    return unquote(re.sub(r"(?i)^file:(?://(?:localhost)?)?", "", address))


INGEST = Verb("ingest", IngestArguments, _prepare, heard)
