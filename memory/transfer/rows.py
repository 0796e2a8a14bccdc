"""How any entry becomes a row: its words are cleaned, and the file's numbers become this home's ids."""

import sqlite3
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.dialects.sqlite import insert

from core.messages import MAX_MESSAGE_CHARS
from core.text import shorten
from memory.schema import FactRow, MessageRow, PreferenceRow, Row
from memory.transfer.entries import Entry
from memory.transfer.found import LeftOut
from memory.transfer.outcome import Imported

_WORDS = {"text", "speaker", "subject", "reason", "quote", "topic", "title", "summary", "url", "quotes", "sources"}
_WORDS |= {"task", "seed", "reflection", "withdrawn", "tags"}
_WORDS |= {"note", "wins", "blockers", "mood_text", "energy_text", "remember_tomorrow", "place"}
_CUT = f"the ends of texts over {MAX_MESSAGE_CHARS:,} characters"

_Linked = type[MessageRow] | type[FactRow] | type[PreferenceRow]
_EXISTS = {table: select(table.id).filter_by(id=bindparam("id")) for table in (MessageRow, FactRow, PreferenceRow)}


class Rows:
    _connection: Connection

    def __init__(self, outcome: Imported, redact: Callable[[str], str]) -> None:
        self._outcome = outcome
        self._redact = redact
        # The row that each of the file's numbers became. It holds no text, and spills to disk as it grows.
        self._rows = sqlite3.connect("", check_same_thread=False)
        self._rows.execute("PRAGMA cache_size = -256")
        self._rows.execute("CREATE TABLE rows (kind, number, id, PRIMARY KEY (kind, number)) WITHOUT ROWID")

    def close(self) -> None:
        self._rows.close()

    def _add(self, table: type[Row], entry: Entry, **ours: object) -> int:
        statement = insert(table).returning(table.__table__.c.id)
        return int(self._connection.execute(statement, self._values(entry, table) | ours).scalar_one())

    def _link(self, table: type[Row], messages: list[int], **owner: int) -> None:
        for number in messages:
            if message := self._row(MessageRow, number):
                self._connection.execute(insert(table).on_conflict_do_nothing(), {"message_id": message, **owner})

    def _values(self, entry: Entry, table: type[Row]) -> dict[str, Any]:
        columns = table.__table__.c
        values = {name: value for name, value in entry if name in columns}
        if sources := values.get("sources"):
            values["sources"] = [source.model_dump(mode="json") for source in sources]
        if any(isinstance(value, str) and len(value) > MAX_MESSAGE_CHARS for value in map(values.get, _WORDS)):
            self._outcome.note(LeftOut(_CUT))
        return self._clean(values)  # type: ignore[no-any-return]

    def _clean(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._clean(member) if name in _WORDS else member for name, member in value.items()}
        if isinstance(value, list):
            return [self._clean(member) for member in value]
        # The margin keeps a key whole that would be cut in two, and so not be recognised.
        if isinstance(value, str):
            return shorten(self._redact(value[: 2 * MAX_MESSAGE_CHARS]), MAX_MESSAGE_CHARS)
        return value

    def _remember(self, table: _Linked, number: int | None, row: int) -> None:
        if number is not None:
            self._rows.execute("REPLACE INTO rows VALUES (?, ?, ?)", (table.__tablename__, number, row))

    def _row(self, table: _Linked, number: int | None) -> int | None:
        """None too if it has been forgotten since."""
        query = "SELECT id FROM rows WHERE kind = ? AND number = ?"
        found = number is not None and self._rows.execute(query, (table.__tablename__, number)).fetchone()
        return self._connection.scalar(_EXISTS[table], {"id": found[0]}) if found else None
