"""The original Penny's `penny.db`. Older files lack tables and columns, so each is asked for by name."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from core.errors import InputError
from core.text import shorten
from memory.transfer import entries
from memory.transfer.formats.markup import as_text
from memory.transfer.found import Found, LeftOut, Problem, Unusable, problem, said
from memory.transfer.times import Times

MAX_IMAGE_CHARS = 10_000_000

_LAST_MIGRATION = 24
_NO_PLACE = {
    "device": "devices",
    "conversationhistory": "conversation summaries",
    "entity": "entities",
    "fact": "facts about entities",
}
_LOGS = ("promptlog", "command_logs", "searchlog")
_TAG = re.compile(r"<br ?/?>|</(?:p|div|a|strong|em|b|i|li|code|h\d)>|<img ")

_Row = dict[str, Any]


def read_original(path: Path, notes: list[str]) -> Iterator[Found]:
    try:
        with closing(_connect(path)) as connection:
            yield from _Original(path, connection, notes).read()
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot read the database {path}: {error}. Stop the program that uses it, or import a copy that is whole."
        ) from None


def _connect(path: Path) -> sqlite3.Connection:
    """Even a read-only connection creates or changes the files beside a database in WAL mode. These ways do not."""
    path = path.resolve()
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    with path.open("rb") as file:
        in_wal_mode = file.read(19)[18:] == b"\x02"
    logged = log.exists() and log.stat().st_size > 0
    if not in_wal_mode and not logged:
        how = "mode=ro"
    elif not logged:
        how = "immutable=1"
    elif index.exists():
        how = "mode=ro&readonly_shm=1"
    else:
        how = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    connection = sqlite3.connect(f"{path.as_uri()}?{how}", uri=True)
    connection.text_factory = lambda text: text.decode(errors="replace")
    if "vfs" in how:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # The log's index is then kept in memory.
    return connection


class _Original:
    def __init__(self, path: Path, connection: sqlite3.Connection, notes: list[str]) -> None:
        self._connection = connection
        self._notes = notes
        self._times = Times()
        self._tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self._check(path)
        self._people = list(self._rows("userinfo"))
        self._channels = {row["id"]: row["channel_type"] for row in self._rows("device") if row["id"]}

    def _check(self, path: Path) -> None:
        if {"messages", "alembic_version"} <= self._tables:
            raise InputError(f"{path} belongs to a Penny like me. Run `penny export` there, and import that file.")
        if "messagelog" not in self._tables:
            raise InputError(f"{path} is a database, but not the original Penny's: it has no table messagelog.")
        numbers = (str(row["name"])[:4] for row in self._rows("_migrations"))
        if self._tables & {"store", "memory"} or any(n.isdecimal() and int(n) > _LAST_MIGRATION for n in numbers):
            raise InputError(
                f"{path} has the original Penny's later design, and I can read only the one up to migration "
                f"{_LAST_MIGRATION:04}. Import an older copy, or write its messages out as JSON Lines."
            )

    def read(self) -> Iterator[Found]:
        if self._people:
            yield from self._converted("userinfo", iter(self._people[:1]), _profile)
        if self._people and self._people[0]["date_of_birth"]:
            yield from self._converted("userinfo", iter(self._people[:1]), self._birthday)
        if any(self._rows("mutestate")):
            self._notes.append("She was muted there. Send /mute to keep her so.")
        yield from self._converted("runtime_config", self._rows("runtime_config"), _parameter)
        yield from self._converted("messagelog", self._rows("messagelog"), self._message)
        # Newest first, because of two rows about one topic or one page, the first is kept.
        yield from self._converted("preference", self._rows("preference", "rowid DESC"), self._preference)
        yield from self._converted("knowledge", self._rows("knowledge", "rowid DESC"), self._knowledge)
        yield from self._converted("thought", self._rows("thought"), self._thought)
        yield from self._converted("schedule", self._rows("schedule"), _schedule)
        yield from self._converted("domain_permission", self._rows("domain_permission", "rowid DESC"), self._domain)
        for table, what in _NO_PLACE.items():
            if count := sum(1 for _ in self._rows(table)):
                yield LeftOut(f"{what}, which have no place here yet", count)
        if self._tables.intersection(_LOGS):
            self._notes.append("Its logs and embeddings are not imported.")

    def _rows(self, table: str, order: str = "rowid") -> Iterator[_Row]:
        """A column that the table lacks reads as None."""
        if table in self._tables:
            cursor = self._connection.execute(f'SELECT * FROM "{table}" ORDER BY {order}')
            names = [column[0] for column in cursor.description]
            for row in cursor:
                yield defaultdict(lambda: None, zip(names, row, strict=True))

    def _converted(self, table: str, rows: Iterator[_Row], convert: Callable[[_Row], Found]) -> Iterator[Found]:
        try:
            for position, row in enumerate(rows, 1):
                try:
                    yield convert(row)
                except (Unusable, ValidationError) as error:
                    yield problem(f"table {table}, row {row['id'] if isinstance(row['id'], int) else position}", error)
        except sqlite3.DatabaseError:
            yield Problem(f"table {table}", "it is damaged, and was not read to its end")

    def _time(self, value: object) -> datetime:
        time = self._times.read(value)
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def _birthday(self, row: _Row) -> Found:
        text, time = f"my birthday is {_text(row['date_of_birth'])}", self._time(row["created_at"])
        return entries.Fact(number=0, kind="fact", origin="owner", subject="birthday", text=text, quote=text, time=time)

    def _message(self, row: _Row) -> Found:
        time, text, digested = self._time(row["timestamp"]), _text(row["content"]), bool(row["processed"])
        if row["direction"] not in ("incoming", "outgoing"):
            raise Unusable("its direction is neither incoming nor outgoing")
        if row["is_reaction"]:
            if row["parent_id"] is None or row["direction"] == "outgoing":
                return LeftOut("reactions whose message is missing")
            return entries.Reaction(message_id=row["parent_id"], emoji=text, time=time, digested=digested)
        if row["direction"] == "outgoing":
            text = as_text(text) if self._is_html(row, text) else text
            return said(str(row["id"]), time, "assistant", text, number=row["id"], reply_to=row["parent_id"])
        speaker = next((person["name"] for person in self._people[1:] if person["sender"] == row["sender"]), None)
        links = {"number": row["id"], "quoted_id": row["parent_id"], "digested": digested}
        return said(str(row["id"]), time, "user", text, speaker=speaker, **links)

    def _is_html(self, row: _Row, text: str) -> bool:
        """Only the browser got HTML. Elsewhere a tag is something that she was talking about."""
        if channel := self._channels.get(row["device_id"]):
            return bool(channel == "browser")
        return bool(_TAG.search(text)) if row["external_id"] is None else str(row["external_id"]) == "1"

    def _preference(self, row: _Row) -> Found:
        if row["valence"] not in ("positive", "negative") or not _text(row["content"]):
            raise Unusable("it lacks a topic, or is neither positive nor negative")
        return entries.Preference(
            number=row["id"],
            origin="owner" if row["source"] == "manual" else "penny",
            topic=_text(row["content"]),
            valence="like" if row["valence"] == "positive" else "dislike",
            mentions=row["mention_count"] or 1,
            time=self._time(row["created_at"]),
        )

    def _knowledge(self, row: _Row) -> Found:
        time = self._time(row["updated_at"] or row["created_at"])
        return entries.Knowledge(
            origin="web", url=row["url"], title=row["title"] or "", summary=row["summary"], time=time
        )

    def _thought(self, row: _Row) -> Found:
        if not (text := _text(row["content"])):
            return LeftOut("thoughts without text")
        image = _text(row["image"])
        usable = image.startswith(("data:image/", "http://", "https://")) and len(image) <= MAX_IMAGE_CHARS
        return entries.Thought(
            origin="penny",
            title=_text(row["title"]) or shorten(text.partition("\n")[0], 80),
            text=text,
            image=image if usable else None,
            preference_id=row["preference_id"],
            time=self._time(row["created_at"]),
            shared=self._time(row["notified_at"]) if row["notified_at"] else None,
            valence="like" if row["valence"] == 1 else "dislike" if row["valence"] == -1 else None,
        )

    def _domain(self, row: _Row) -> Found:
        time = self._time(row["updated_at"] or row["created_at"])
        return entries.Domain(domain=_text(row["domain"]), permission=row["permission"], time=time)


def _profile(row: _Row) -> Found:
    return entries.Profile(name=row["name"] or None, location=row["location"] or None, zone=row["timezone"] or None)


def _parameter(row: _Row) -> Found:
    return entries.Parameter(name=row["key"], value=_text(row["value"]))


def _schedule(row: _Row) -> Found:
    return entries.Schedule(
        kind="task",
        task=_text(row["prompt_text"]),
        rule=" ".join(_text(row["cron_expression"]).split()),
        zone=_text(row["user_timezone"]) or "UTC",
    )


def _text(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value)).strip()
