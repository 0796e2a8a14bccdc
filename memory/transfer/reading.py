"""Tells from its content what a file is, and hands it to the reader of that format."""

from collections.abc import Generator, Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from core.errors import InputError
from memory.transfer.documents import Document, documents
from memory.transfer.entries import Entry
from memory.transfer.formats import pensieve
from memory.transfer.formats.conversations import Conversations
from memory.transfer.formats.lines import Lines, fields
from memory.transfer.formats.original import read_original
from memory.transfer.found import Found, Problem, Unusable, problem
from memory.transfer.times import Times
from memory.transfer.values import Placed

FORMATS = (
    "I can import a ChatGPT or Claude export, the original Penny's penny.db, MyPensieve's folder, a file from "
    '`penny export`, and JSON Lines such as {"id": 1, "time": "2024-02-01T13:56:00Z", "role": "user", '
    '"text": "Hello"}.'
)

_OURS = {kind.model_fields["penny"].default: kind for kind in get_args(Entry)}
_MAX_STRANGE = 10_000
"""Lines that are no known format, before the first that is. A film is then refused without being read to its end."""


class Reader:
    def __init__(self, path: Path, zone: tzinfo, own_database: Path) -> None:
        self._own_database = own_database
        self._path = path
        self._zone = zone
        self._conversations = Conversations()
        self.format = ""
        self.notes: list[str] = []
        self._pensieve = pensieve.Pensieve(self.notes)

    def read(self) -> Generator[Found, None, None]:
        try:
            start = self._start()
            if start == b"SQLite format 3\0":
                self.format = "the original Penny's database"
                yield from read_original(self._path, self.notes)
                return
            with documents(self._path, start) as found:
                for document in found:
                    yield from self._document(document)
            yield from self._pensieve.successions
        except FileNotFoundError:
            raise InputError(f"There is no file {self._path}. Check its name and its folder.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self._path}: {error.strerror}. Check it and its permissions.") from None

    def _start(self) -> bytes:
        if self._path.samefile(self._own_database):  # Closing it here would also give up SQLite's locks on it.
            raise InputError(f"{self._path} is my own database, so all of it is here. Name the file to bring in.")
        if self._path.is_dir():
            return b""
        if not self._path.is_file():  # A pipe could not be read twice, and might never end.
            raise InputError(f"{self._path} is not a regular file. Save it as one, and import that.")
        with self._path.open("rb") as file:
            return file.read(16)

    def _document(self, document: Document) -> Iterator[Found]:
        times = Times(partial(_times_in, document))
        lines = Lines(times, self._zone)
        for count, found in enumerate(_records(document)):
            if count >= _MAX_STRANGE and not self.format:
                return
            if isinstance(found, Problem):
                yield found
                continue
            try:
                yield from self._record(*found, lines)
            except (Unusable, ValidationError) as error:
                yield problem(found[0], error)
        self.notes += times.notes

    def _record(self, place: str, value: Any, lines: Lines) -> Iterator[Found]:
        if not isinstance(value, dict):
            raise Unusable("it is not a JSON object")
        if "mapping" in value:
            self.format = self.format or "a ChatGPT export"
            yield from self._conversations.chatgpt(place, value)
        elif "chat_messages" in value:
            self.format = self.format or "a Claude export"
            yield from self._conversations.claude(place, value)
        elif isinstance(kind := value.get("penny"), str):
            self.format = self.format or "a Penny export"
            if kind not in _OURS:
                raise Unusable("it is of a kind that only a newer Penny knows. Upgrade Penny")
            yield _OURS[kind].model_validate(value)
        elif pensieve.is_record(value):
            self.format = self.format or pensieve.FORMAT
            yield from self._pensieve.read(value)
        else:
            if not self.format and fields(value).keys() & {"text", "role"}:
                self.format = "JSON Lines"
            yield lines.message(value)


def _records(document: Document) -> Iterator[Placed | Problem]:
    """Its values, and in place of `{"messages": [...]}` those in the list."""
    for found in document.values():
        if isinstance(found, Problem):
            yield found
            continue
        place, value = found
        inner = value.get("messages") or value.get("conversations") if isinstance(value, dict) else value
        is_wrapper = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        if inner and is_wrapper and not pensieve.is_record(value):  # A thread has messages too.
            yield from ((f"{place}, item {number}", item) for number, item in enumerate(inner, 1))
        else:
            yield found


def _times_in(document: Document) -> Iterator[object]:
    for found in _records(document):
        if not isinstance(found, Problem) and isinstance(found[1], dict):
            yield fields(found[1]).get("time")
