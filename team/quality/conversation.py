"""Reads her database while she runs: read-only, without her lock, and in short looks that never hold up a write.

Plain SQL, since SQLAlchemy and Alembic would add half a second to an idle cycle. It names only columns that the first
schema had, so a database that awaits its migration reads as well.
"""

import re
import sqlite3
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pydantic import AwareDatetime, BaseModel

from core.errors import StorageError
from core.settings import Settings
from memory.file import database_path, reading

_BUSY_SECONDS = 2
_NEIGHBOURS = 100
_REMARK = re.compile(r"_[^\n]+_")

# Commands, test mode and private turns are of other kinds. With these outcomes, code wrote what went wrong.
_PAIRS = """
    SELECT reply.id, reply.time, question.text, reply.text, reply.sources != '[]'
    FROM messages AS reply
    JOIN messages AS question ON question.id = reply.reply_to
    LEFT JOIN runs ON runs.id = reply.run_id
    WHERE reply.role = 'assistant' AND reply.kind = 'chat' AND question.kind = 'chat'
      AND coalesce(runs.outcome, '') NOT IN ('failed', 'no model', 'nothing found', 'quoted', 'cancelled')
      AND (reply.time, reply.id) > (:time, :id) AND reply.time <= :until
    ORDER BY reply.time, reply.id LIMIT :limit
"""
_AROUND = """
    SELECT text FROM messages
    WHERE id BETWEEN :id - :reach AND :id + :reach OR id = (SELECT reply_to FROM messages WHERE id = :id)
"""


class Position(BaseModel, frozen=True):
    """Time comes first, since ids start again from an earlier number after a restore."""

    time: AwareDatetime
    id: int = 0


@dataclass(frozen=True)
class Pair:
    position: Position
    question: str = field(repr=False)
    reply: str = field(repr=False)
    cites_sources: bool = False


class Conversation:
    def __init__(self, settings: Settings) -> None:
        self._path = database_path(settings)

    def pairs(self, after: Position, until: datetime, limit: int) -> list[Pair]:
        """Oldest first."""
        rows = self._rows(_PAIRS, time=_stored(after.time), id=after.id, until=_stored(until), limit=limit)
        try:
            return [
                Pair(Position(time=f"{time}Z", id=number), str(question), _without_remarks(str(reply)), bool(cites))
                for number, time, question, reply, cites in rows
            ]
        except ValueError:
            raise StorageError(f"A message in {self._path} has no valid time. Run `penny doctor`.") from None

    def said_around(self, position: Position) -> list[str]:
        return [str(text) for (text,) in self._rows(_AROUND, id=position.id, reach=_NEIGHBOURS)]

    def owner(self) -> list[str]:
        """The name and the place in the profile."""
        return [str(value) for row in self._rows("SELECT name, location FROM profile") for value in row if value]

    def refuse_newer(self) -> None:
        """A later release may mean other things by the same columns."""
        from memory.database import schema_of

        if self._path.exists():
            schema_of(self._path)

    def _rows(self, query: str, **values: object) -> list[Any]:
        """Nothing, where she has yet to make her tables."""
        try:
            self._path.stat()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise StorageError(f"Cannot read {self._path}: {error.strerror}. Check DB_PATH.") from error
        with reading(self._path, at_rest=True) as database:  # A read-only mount would refuse side files.
            database.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
            database.text_factory = lambda text: text.decode(errors="replace")  # Or the error would quote it.
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                return []
            try:
                return database.execute(query, values).fetchall()
            except sqlite3.Error as error:
                if error.sqlite_errorname != "SQLITE_ERROR":
                    raise
                self.refuse_newer()
                raise StorageError(f"{self._path} is not Penny's database ({error}). Check DB_PATH.") from error


def _stored(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")


def _without_remarks(reply: str) -> str:
    """Code adds these below an answer. They may tell of an error, and would hide an ending that is cut off."""
    paragraphs = reply.split("\n\n")
    while len(paragraphs) > 1 and _REMARK.fullmatch(paragraphs[-1]):
        paragraphs.pop()
    return "\n\n".join(paragraphs)
