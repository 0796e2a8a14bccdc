"""What went wrong, from the log and its rotations, with repeats folded."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from core.errors import InputError, StorageError
from core.log_entries import lines_of, our_file, read_entries
from core.logs import log_files
from core.settings import Settings
from core.text import shorten

_PARTICULARS = re.compile(r"\b[0-9a-f]{32}\b|(?<=message )\d+|(?<=pause of )[\d.]+")
"""What differs between two cases of the same trouble. A status code or a stranger's id makes another trouble."""
_SPAN = re.compile(r"(\d{1,5}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SEVERITIES = {"WARNING": "warning", "ERROR": "error", "CRITICAL": "error"}
_TEXT_CHARS = 500


@dataclass(frozen=True)
class Trouble:
    severity: str
    text: str
    """As it was last worded."""
    place: str
    first: datetime
    last: datetime
    count: int = 1


def moment(text: str, now: datetime) -> datetime:
    """What `--since` means. The log keeps this machine's time, and so does a date without a zone."""
    text = text.strip()
    if span := _SPAN.fullmatch(text.lower()):
        with suppress(OverflowError):
            return now - timedelta(**{_UNITS[span[2][0]]: int(span[1])})
    if (days := {"today": 0, "yesterday": 1}.get(text.lower())) is not None:
        return now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise InputError(f"“{shorten(text, 40)}” is no time. Give one like 30m, 12h, 7d or 2026-08-05.") from None


def troubles(settings: Settings, since: datetime) -> list[Trouble]:
    """The latest comes last."""
    folded: dict[tuple[str, str, str], Trouble] = {}
    for each in entries_in(_lines(log_files(settings))):
        if each.last >= since:
            key = (each.severity, each.place, _PARTICULARS.sub("", each.text))
            if earlier := folded.pop(key, None):
                each = replace(each, first=earlier.first, count=earlier.count + 1)
            folded[key] = each
    # A key may have been set only after it was logged.
    return [replace(each, text=shorten(settings.redact(each.text), _TEXT_CHARS)) for each in folded.values()]


def entries_in(lines: Iterable[str]) -> Iterator[Trouble]:
    """The warnings and errors. One with a traceback takes its place from there, and the exception's name."""
    for entry in read_entries(lines, _SEVERITIES):
        # The fault is more likely in our last frame than in the library that it called.
        places = [entry.logger, *(f"{file}:{frame.line}" for frame in entry.frames if (file := our_file(frame.path)))]
        text = f"{entry.message} ({entry.exception})" if entry.exception else entry.message
        time = entry.time.replace(microsecond=0)
        yield Trouble(_SEVERITIES[entry.level], text, places[-1], time, time)


def _lines(files: list[Path]) -> Iterator[str]:
    for file in files:
        try:
            with file.open("rb") as opened:
                yield from lines_of(opened)
        except FileNotFoundError:
            continue  # It has just been rotated away.
        except OSError as error:
            raise StorageError(f"Cannot read {file}: {error.strerror}. Check its owner and permissions.") from error
