"""Firefox's bookmarks: from its database, an HTML export or a JSON backup. It all blocks."""

import json
import shutil
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from core.errors import InputError, TooLargeError
from core.evidence import Section
from core.text import shorten
from tools.plain import MAX_TITLE_CHARS, one_line

MAX_BOOKMARKS = 100_000

_MAX_DEPTH = 20
_MAX_URL_CHARS = 2000
_QUERY_SECONDS = 20
_TAGS = "tags________"
_ROOTS = {"menu": "Menu", "toolbar": "Toolbar", "unfiled": "Other", "mobile": "Mobile"}
_ROWS = f"""SELECT b.id, b.parent, coalesce(b.title, p.title, ''), b.guid, p.url
FROM moz_bookmarks AS b LEFT JOIN moz_places AS p ON p.id = b.fk ORDER BY b.id LIMIT {5 * MAX_BOOKMARKS}"""


class _Bookmark(NamedTuple):
    title: str
    url: str
    folders: tuple[str, ...]
    tags: str


def is_database(start: bytes) -> bool:
    return start.startswith(b"SQLite format 3\0")


def in_export(text: str) -> list[Section] | None:
    """None if the text is no export of bookmarks."""
    start = text[:2000].lstrip()
    if start.upper().startswith("<!DOCTYPE NETSCAPE-BOOKMARK"):
        export = _Export()
        try:
            export.feed(text)
        except (AssertionError, ValueError):  # How `html.parser` meets a stray `<![`, or an endless `&#…;`.
            raise InputError("It is a damaged export of bookmarks. Export them from Firefox again.") from None
        return _sections(export.bookmarks)
    if start.startswith("{") and "text/x-moz-place-container" in start:
        try:
            return _sections(_in_backup(json.loads(text), ()))
        except (ValueError, RecursionError, AttributeError, TypeError):
            raise InputError("It is a damaged backup of bookmarks. Export them from Firefox again.") from None
    return None


def in_database(path: Path) -> list[Section]:
    """Firefox locks the file, and keeps its latest changes in a log beside it. So a copy of both is read."""
    with TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder) / "places.sqlite")
        if (log := Path(f"{path}-wal")).is_file() and not log.is_symlink():
            with suppress(FileNotFoundError):
                shutil.copyfile(log, f"{copy}-wal")
        deadline = time.monotonic() + _QUERY_SECONDS
        try:
            with closing(sqlite3.connect(copy)) as database:
                database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
                tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
                if not tables >= {"moz_bookmarks", "moz_places"}:
                    raise InputError("It is a database, and the only one that I read is Firefox's places.sqlite.")
                rows = database.execute(_ROWS).fetchall()
        except sqlite3.Error:
            raise InputError("It is damaged, or Firefox was just writing to it. Try again.") from None
    return _sections(_in_rows(rows))


def _in_rows(rows: list[tuple[int, int, str, str, str | None]]) -> Iterator[_Bookmark]:
    """A tag is a folder under the root of tags, with a second row for each address that has it."""
    folders = {id: (parent, title) for id, parent, title, _, url in rows if not url}
    roots = {id for id, _, _, guid, _ in rows if guid == _TAGS}
    tag_names = {id: title for id, (parent, title) in folders.items() if parent in roots}
    tags = defaultdict(list)
    for _, parent, _, _, url in rows:
        if parent in tag_names:
            tags[url].append(str(tag_names[parent]))
    for _, parent, title, _, url in rows:
        if url and parent not in tag_names:
            path: list[str] = []
            above = parent
            while above in folders and len(path) < _MAX_DEPTH:
                above, name = folders[above]
                path.insert(0, str(name))
            yield _Bookmark(str(title), str(url), tuple(path), ",".join(tags[url][:50]))


def _in_backup(node: dict[str, object], folders: tuple[str, ...]) -> Iterator[_Bookmark]:
    title = str(node.get("title") or "")
    if url := node.get("uri"):
        yield _Bookmark(title, str(url), folders, str(node.get("tags") or ""))
    elif node.get("guid") != _TAGS and isinstance(children := node.get("children"), list):
        for child in children:
            yield from _in_backup(child, (*folders, title)[:_MAX_DEPTH])


class _Export(HTMLParser):
    """A folder is a heading, and then a list."""

    def __init__(self) -> None:
        super().__init__()
        self.bookmarks: list[_Bookmark] = []
        self._folders: list[str] = []
        self._heading = ""
        self._words: list[str] = []
        self._link: dict[str, str | None] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "dl":
            self._folders.append(self._heading)
            self._heading = ""
        elif tag in ("a", "h3"):
            self._words, self._link = [], dict(attrs)

    def handle_data(self, data: str) -> None:
        self._words.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl":
            del self._folders[-1:]
        elif tag in ("a", "h3"):
            title, link, self._words, self._link = "".join(self._words), self._link, [], {}
            if tag == "h3":
                self._heading = title
            elif url := link.get("href"):
                self.bookmarks.append(_Bookmark(title, url, tuple(self._folders[:_MAX_DEPTH]), link.get("tags") or ""))


def _sections(bookmarks: Iterable[_Bookmark]) -> list[Section]:
    sections = []
    for title, url, folders, tags in bookmarks:
        if url.lower().startswith(("http://", "https://")) and len(url) <= _MAX_URL_CHARS:
            place = " / ".join(_ROOTS.get(name) or _line(name) for name in folders if name)
            tagged = f" (tags: {', '.join(sorted(_line(tags).split(',')))})" if tags else ""
            sections.append(Section(place, f"{_line(title)}{tagged}: {one_line(url)}".removeprefix(": ")))
        if len(sections) > MAX_BOOKMARKS:
            raise TooLargeError(f"It holds more than {MAX_BOOKMARKS:,} bookmarks. Export a part of them.")
    if not sections:
        raise InputError("It holds no bookmarks of web pages.")
    return list(dict.fromkeys(sections))


def _line(text: str) -> str:
    return shorten(one_line(text[: 2 * MAX_TITLE_CHARS]), MAX_TITLE_CHARS)
