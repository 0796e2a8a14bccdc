"""The rotating log. It tells what happened, and holds no keys and none of the owner's words."""

import glob
import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from core.errors import SettingsError, StorageError
from core.settings import Settings

OURS = ("channels", "core", "graphs", "memory", "nodes", "penny", "team", "tools")


class _Discreet(logging.Formatter):
    """Libraries and exceptions quote what they were working on, so only their place and kind is kept."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s - %(name)s - %(levelname)s - %(message)s")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if record.name.partition(".")[0] not in OURS:
            record.msg, record.args = f"reported at {record.filename}:{record.lineno}", None
        return self._settings.redact(super().format(record))

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return (
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(trace))}{getattr(kind, '__name__', '')}"
        )


class _Uncomplaining(RotatingFileHandler):
    """On a full disk a line is lost. It is not printed in its place, and does not spoil the exit."""

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def close(self) -> None:
        with suppress(OSError):
            super().close()


def log_path(settings: Settings) -> Path:
    return settings.log_file or settings.penny_home / "logs" / "penny.log"


def log_files(settings: Settings) -> list[Path]:
    """The log and its rotations, the oldest first."""
    path = log_path(settings)
    rotated = [file for file in path.parent.glob(f"{glob.escape(path.name)}.*") if file.suffix[1:].isdecimal()]
    return [file for file in (*sorted(rotated, key=lambda file: -int(file.suffix[1:])), path) if file.is_file()]


def drop_lines(settings: Settings, unwanted: Callable[[str], bool]) -> None:
    """The log should hold none of the owner's words, but a host's name can be one."""
    for file in log_files(settings):
        lines = file.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
        if len(kept := [line for line in lines if not unwanted(line)]) < len(lines):
            file.write_text("".join(kept), encoding="utf-8")


@contextmanager
def logging_to_file(settings: Settings) -> Iterator[None]:
    path = log_path(settings)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # With no backups to keep, the handler would never rotate.
        backups = max(settings.log_backup_count, 1)
        handler = _Uncomplaining(path, maxBytes=settings.log_max_bytes, backupCount=backups, encoding="utf-8")
    except OSError as error:
        raise SettingsError(f"Cannot write the log {path}: {error.strerror}. Set LOG_FILE to another file.") from error
    handler.setFormatter(_Discreet(settings))
    handler.setLevel(settings.log_level)
    for package in OURS:
        logging.getLogger(package).setLevel(settings.log_level)
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    except (SettingsError, StorageError) as error:  # Under a service manager, nobody sees it otherwise.
        logging.getLogger(__name__).error("She had to stop. %s", error)
        raise
    finally:
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
        handler.close()
