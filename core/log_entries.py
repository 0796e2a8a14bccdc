"""Reading the log back: its lines as entries, each with its traceback."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, NamedTuple

from core.logs import OURS

_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[,.]\d+)?"
_HEAD = re.compile(rf"({_TIME}) - (\S+) - ([A-Z]+) - (.*)")
_BEFORE_HEAD = re.compile(rf"(?={_TIME} - \S+ - [A-Z]+ - )")
_GROUP_MARGIN = re.compile(r"^ +\| ")
_FRAME = re.compile(r' {2}File "(.+)", line (\d{1,9}), in (.*)')
_OUR_FILE = re.compile(rf".*/((?:{'|'.join(OURS)})/.+)")
_TRACEBACK = "Traceback (most recent call last):"
_LINE_BYTES = 16_384
_FRAMES = 200


class Frame(NamedTuple):
    path: str
    line: int
    function: str


@dataclass
class Entry:
    """Nothing in it is sure to be what it seems, for a message of several lines can imitate the rest."""

    time: datetime
    logger: str
    level: str
    message: str
    """Its first line."""
    frames: list[Frame] = field(default_factory=list)
    """Of its last traceback, the innermost last."""
    exception: str = ""
    whole: bool = True
    """False if it breaks off, in a line or in its traceback."""


def lines_of(file: BinaryIO) -> Iterator[str]:
    """From where the file stands. Of a huge line only the start is kept."""
    while line := file.readline(_LINE_BYTES):
        rest = line
        while len(rest) == _LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(_LINE_BYTES)
        yield line.decode(errors="replace").rstrip("\r\n") + ("\n" if rest.endswith(b"\n") else "")


def begins_entry(line: str) -> bool:
    return bool(_HEAD.search(line))


def read_entries(lines: Iterable[str], levels: Iterable[str]) -> Iterator[Entry]:
    entry, in_traceback, wanted = None, False, set(levels)
    # After a crash or a full disk, an entry begins in the middle of the line that broke off.
    for line in (_GROUP_MARGIN.sub("", part) for each in lines for part in _BEFORE_HEAD.split(each) if part):
        if head := _HEAD.match(line):
            if entry:
                yield entry
            entry, in_traceback = _begun(head) if head[3] in wanted else None, False
        elif not entry:
            continue
        elif line.startswith(_TRACEBACK):
            entry.frames, entry.exception, in_traceback = [], "", True
        elif frame := _FRAME.match(line):
            entry.frames.append(Frame(frame[1], int(frame[2]), frame[3].strip()))
            del entry.frames[:-_FRAMES]
            in_traceback = True
        elif in_traceback and line.strip() and not line[0].isspace():
            entry.exception, in_traceback = line.strip(), False
        elif entry.exception:
            continue
        if entry:
            entry.whole = line.endswith("\n") and not in_traceback
    if entry:
        yield entry


def our_file(path: str) -> str | None:
    """A frame's path from the project's root, wherever she is installed. None for a library's."""
    _, installed, inside = path.replace("\\", "/").rpartition("site-packages/")
    if installed:
        return inside if inside.partition("/")[0] in OURS else None
    return found[1] if (found := _OUR_FILE.fullmatch(inside)) else None


def _begun(head: re.Match[str]) -> Entry | None:
    with suppress(ValueError, OverflowError):
        return Entry(datetime.fromisoformat(head[1]).astimezone(), head[2], head[3], head[4].strip())
    return None
