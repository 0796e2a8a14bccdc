"""Whether the indexes say what the tables say. It only reads, and a change that is waiting its turn is no fault."""

from dataclasses import dataclass

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from memory.indexes.tables import SOURCES, Kind, intact, sql


@dataclass(frozen=True)
class Faults:
    unreadable: bool = False
    words: int = 0
    """Rows that the keyword index lacks, or still holds."""
    entries: int = 0
    """The same for the vectors' entries, and totals that are off."""

    def __bool__(self) -> bool:
        return bool(self.unreadable or self.words or self.entries)

    def __str__(self) -> str:
        if self.unreadable:
            return "The indexes are damaged or incomplete."
        return f"The indexes disagree with the database in {self.words + self.entries:,} of their entries."


def faults(session: Session) -> Faults:
    try:
        if not intact(session):
            return Faults(unreadable=True)
        words = entries = 0
        for kind in SOURCES:
            sql(session, f"SELECT sum(cnt) FROM index_{kind}_terms")  # This walks every segment.
            words += _differing(session, kind, f"SELECT rowid FROM index_{kind}_words")
            live = f"FROM index_entries WHERE kind = '{kind}' AND stage != 'gone'"
            entries += _differing(session, kind, f"SELECT id {live}")
            kept = sql(session, "SELECT entries, vectors FROM index_totals WHERE kind = ?", kind)
            entries += kept != sql(session, f"SELECT count(*), count(vector) {live}")
    except DBAPIError:
        return Faults(unreadable=True)
    return Faults(words=words, entries=entries)


def _differing(session: Session, kind: Kind, indexed: str) -> int:
    stored = f"SELECT id FROM {kind} WHERE {SOURCES[kind].wanted}"
    count = "SELECT count(*) FROM ({} EXCEPT {} EXCEPT SELECT id FROM index_changes WHERE kind = ?)"
    return sum(sql(session, count.format(*pair), kind)[0][0] for pair in ((stored, indexed), (indexed, stored)))
