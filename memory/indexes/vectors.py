"""The vectors as SQLite keeps them, with their running sum. Chroma is filled from here.

An entry is `new` until it has a vector, `embedded` until Chroma has that too, and then `published`. One whose row was
deleted is `gone` until Chroma has been told.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from core.models.embedder import MAX_TEXT_CHARS
from memory.indexes.tables import AMONG, SOURCES, Kind, listed, note, set_note, sql

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Waiting:
    kind: Kind
    serials: list[int]
    texts: list[str]


@dataclass(frozen=True)
class Delivery:
    """What Chroma has yet to hear about one kind."""

    kind: Kind
    serials: list[int]
    ids: list[int]
    vectors: Vectors
    gone: list[int]


def unpacked(blobs: Sequence[bytes]) -> Vectors:
    flat = np.frombuffer(b"".join(blobs), dtype=np.float16).astype(np.float32)
    return flat.reshape(len(blobs), -1 if blobs else 0)


def stored(session: Session, kind: Kind) -> dict[int, Vectors]:
    """Every vector of one kind, by its row's id."""
    rows = sql(session, "SELECT id, vector FROM index_entries WHERE kind = ? AND vector IS NOT NULL", kind)
    return dict(zip((row.id for row in rows), unpacked([row.vector for row in rows]), strict=True))


def enter(session: Session, kind: Kind, rows: list[tuple[int, bool, str | None]]) -> None:
    statement = f"REPLACE INTO index_entries (kind, stage, id, private, speaker) VALUES ('{kind}', 'new', ?, ?, ?)"
    session.connection().exec_driver_sql(statement, rows)
    sql(session, "UPDATE index_totals SET entries = entries + ? WHERE kind = ?", len(rows), kind)


def withdraw(session: Session, kind: Kind, ids: list[int]) -> None:
    these = f"SELECT serial, vector FROM index_entries WHERE kind = ? AND id {AMONG} AND +stage != 'gone'"
    held: dict[int, bytes | None] = dict(sql(session, these, kind, listed(ids)))
    # By serial: given the kind and the ids, SQLite would go through every entry of that kind to update these.
    erase = f"UPDATE index_entries SET stage = 'gone', vector = NULL, speaker = NULL WHERE serial {AMONG}"
    sql(session, erase, listed(held))
    sql(session, "UPDATE index_totals SET entries = entries - ? WHERE kind = ?", len(held), kind)
    _add_to_sum(session, kind, [blob for blob in held.values() if blob], -1)


def waiting(session: Session, limit: int, private: bool) -> Waiting | None:
    """The newest texts of one kind that have no vector."""
    for kind, source in SOURCES.items():
        text = f"substr(coalesce({source.speaker} || ': ', '') || {source.text}, 1, {2 * MAX_TEXT_CHARS})"
        rows = sql(
            session,
            f"SELECT serial, (SELECT {text} FROM {kind} WHERE id = entry.id AND {source.wanted} "
            f"AND ({source.private}) <= ?1) AS words FROM index_entries AS entry "
            "WHERE kind = ?2 AND stage = 'new' AND private <= ?1 AND words IS NOT NULL ORDER BY id DESC LIMIT ?3",
            *(private, kind, limit),
        )
        if rows:
            return Waiting(kind, [serial for serial, _ in rows], [text for _, text in rows])
    return None


def store(session: Session, batch: Waiting, vectors: Vectors) -> None:
    fill = "UPDATE index_entries SET vector = ?, stage = 'embedded' WHERE serial = ? AND stage = 'new' RETURNING 1"
    blobs = [vector.astype(np.float16).tobytes() for vector in vectors]
    kept = [blob for serial, blob in zip(batch.serials, blobs, strict=True) if sql(session, fill, blob, serial)]
    _add_to_sum(session, batch.kind, kept, +1)


def _add_to_sum(session: Session, kind: Kind, blobs: list[bytes], sign: int) -> None:
    """Half-precision numbers add up in double precision without rounding, so one that is taken out leaves no trace."""
    if blobs:
        total, count = running_sum(session, kind)
        total = total + sign * unpacked(blobs).sum(axis=0, dtype=np.float64)
        count += sign * len(blobs)
        sql(session, "UPDATE index_totals SET sum = ?, vectors = ? WHERE kind = ?", total.tobytes(), count, kind)


def running_sum(session: Session, kind: Kind) -> tuple[NDArray[np.float64], int]:
    [(total, count)] = sql(session, "SELECT sum, vectors FROM index_totals WHERE kind = ?", kind)
    return np.frombuffer(total, dtype=np.float64) if count else np.zeros(1), count


def discard(session: Session) -> bool:
    """Drop one batch of vectors, which another model made. False when none is left."""
    kinds = listed(SOURCES)
    some = f"SELECT serial FROM index_entries WHERE kind {AMONG} AND stage IN ('embedded', 'published') LIMIT 1000"
    if sql(
        session, f"UPDATE index_entries SET stage = 'new', vector = NULL WHERE serial IN ({some}) RETURNING 1", kinds
    ):
        return True
    sql(session, "UPDATE index_totals SET vectors = 0, sum = NULL")
    return False


def unpublish(session: Session) -> bool:
    """Mark one batch as missing from Chroma. When none is left, a new stamp disowns all that Chroma holds."""
    set_note(session, "stamp", None)
    some = f"SELECT serial FROM index_entries WHERE kind {AMONG} AND stage = 'published' LIMIT 1000"
    if sql(
        session, f"UPDATE index_entries SET stage = 'embedded' WHERE serial IN ({some}) RETURNING 1", listed(SOURCES)
    ):
        return True
    sql(session, f"DELETE FROM index_entries WHERE kind {AMONG} AND stage = 'gone'", listed(SOURCES))
    set_note(session, "stamp", secrets.token_hex(8))
    return False


def undelivered(session: Session, limit: int) -> Delivery | None:
    for kind in SOURCES:
        rows = sql(session, _latest("'embedded'"), kind, limit) or sql(session, _latest("'gone'"), kind, limit)
        if rows:
            held = [row for row in rows if row.vector]
            vectors = unpacked([row.vector for row in held])
            gone = [row.id for row in rows if not row.vector]
            return Delivery(kind, [row.serial for row in rows], [row.id for row in held], vectors, gone)
    return None


def delivered(session: Session, delivery: Delivery) -> None:
    if delivery.gone:
        statement = f"DELETE FROM index_entries WHERE serial {AMONG}"
    else:
        statement = f"UPDATE index_entries SET stage = 'published' WHERE serial {AMONG} AND stage = 'embedded'"
    sql(session, statement, listed(delivery.serials))


def latest(session: Session, kind: Kind, limit: int, *, published: bool) -> tuple[list[int], Vectors]:
    rows = sql(session, _latest("'published'" if published else "'embedded'"), kind, limit)
    return [row.id for row in rows], unpacked([row.vector for row in rows])


def sample(session: Session, kind: Kind) -> Vectors:
    """Some published vectors, from all over the index."""
    some = "SELECT serial FROM index_entries WHERE kind = ? AND stage = 'published' ORDER BY random() LIMIT 20"
    return unpacked(
        [blob for (blob,) in sql(session, f"SELECT vector FROM index_entries WHERE serial IN ({some})", kind)]
    )


def _latest(stage: str) -> str:
    return f"SELECT serial, id, vector FROM index_entries WHERE kind = ? AND stage = {stage} ORDER BY id DESC LIMIT ?"


def stages(session: Session, kind: Kind) -> dict[str, int]:
    return dict(sql(session, "SELECT stage, count(*) FROM index_entries WHERE kind = ? GROUP BY stage", kind))


def totals(session: Session) -> tuple[int, int]:
    """How many entries there are, and how many of them have a vector."""
    [(entries, vectors)] = sql(session, "SELECT sum(entries), sum(vectors) FROM index_totals")
    return entries, vectors


def stamp(session: Session) -> str | None:
    return note(session, "stamp") or None
