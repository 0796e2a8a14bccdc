"""JSON values from a stream, one at a time: a value a line, an array of them, or one after another.

The standard decoder does the parsing. ijson's gives up on a file at half an emoji, and cannot go on after an error.
"""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from core.encoding import encoding_of
from memory.transfer.found import Problem

MAX_VALUE_CHARS = 50_000_000
"""Of one line, or of one conversation in an array."""

_CHUNK = 1 << 16
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_TOO_LONG = f"it is longer than the limit of {MAX_VALUE_CHARS:,} characters"
_INVALID = "it is not valid JSON"
_SPREAD_OUT = re.compile(r"[\s\ufeff]*(\[\s*[{\]]|\{[ \t]*[\r\n])")
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x00\x1a]*")
_PADDING = " \t\n\x00\x1a\x1e\xa0\ufeff,"
# A hook written in Python lets other threads run while a long value is decoded.
_DECODER = json.JSONDecoder(strict=False, object_hook=lambda members: members)

Placed = tuple[str, Any]


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("else_cp1252", _as_cp1252)


def values(stream: IO[bytes]) -> Iterator[Placed | Problem]:
    start = stream.read(_CHUNK)
    stream.seek(0)
    encoding, errors = encoding_of(start), "replace"
    if encoding in ("utf-8", "utf-8-sig", "cp1252"):
        # Byte by byte, because one stray byte says nothing about the rest of a long file.
        encoding, errors = "utf-8-sig", "else_cp1252"
    with io.TextIOWrapper(stream, encoding, errors) as text:
        yield from _Sequence(text) if _SPREAD_OUT.match(start.decode(encoding, errors)) else _lines(text)


def _lines(text: IO[str]) -> Iterator[Placed | Problem]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_VALUE_CHARS + 1), ""), 1):
        place = f"line {number}"
        if len(line) > MAX_VALUE_CHARS:
            while line and not line.endswith("\n"):
                line = text.readline(_CHUNK)
            yield Problem(place, _TOO_LONG)
            continue
        line, position = line.strip(_PADDING), 0
        try:
            while position < len(line):  # Joining two files can leave two values on a line.
                value, position = _DECODER.raw_decode(line, position)
                yield place, value
                position = _after_gap(line, position)
        except (ValueError, RecursionError):
            yield Problem(place, _INVALID)


def _after_gap(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


class _Sequence:
    """Values that may span lines, whether or not an array's brackets and commas are around them."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[Placed | Problem]:
        item = 0
        while (gap := self._skip_gap()) is not None:
            item += 1
            own_line = "\n" in gap or not (item > 1 or gap)
            place = f"line {self._line}" if own_line else f"item {item}"
            try:
                yield place, self._decode()
            except (ValueError, RecursionError, OverflowError) as error:
                reason = _TOO_LONG if isinstance(error, OverflowError) else _INVALID
                if not (own_line and self._skip_to("\n" + gap.rpartition("\n")[2] + "{")):
                    yield Problem(place, f"{reason}, and nothing after it could be read")
                    return
                yield Problem(place, reason)

    def _decode(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut_off = error.pos >= len(self._buffer) - _LONGEST_TOKEN or "Unterminated" in error.msg
                size = len(self._buffer) - self._position
                if cut_off and size >= MAX_VALUE_CHARS:
                    raise OverflowError from None
                if not (cut_off and self._read(min(max(size, _CHUNK), MAX_VALUE_CHARS - size))):
                    raise
            else:
                self._move_to(end)
                return value

    def _skip_gap(self) -> str | None:
        """The end of what stood before the next value, or None if there is no next value."""
        gap = ""
        while True:
            end = _after_gap(self._buffer, self._position)
            gap = gap[-100:] + self._buffer[self._position : end]
            self._move_to(end)
            if end < len(self._buffer):
                return gap
            if not self._read(_CHUNK):
                return None

    def _skip_to(self, opening: str) -> bool:
        """After a broken value, the next one is at the next brace that is indented as far."""
        while (found := self._buffer.find(opening, self._position)) < 0:
            self._move_to(max(len(self._buffer) - len(opening), self._position))
            if not self._read(_CHUNK):
                return False
        self._move_to(found)
        return True

    def _read(self, size: int) -> bool:
        more = self._text.read(size)
        self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position
