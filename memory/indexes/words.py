"""The keyword index. FTS5 is given ready-made terms, so that it splits text exactly as the rest of Penny does."""

import math
import time
from collections.abc import Sequence

from sqlalchemy.orm import Session

from core.text import terms
from memory.indexes import vectors
from memory.indexes.tables import AMONG, SOURCES, Kind, listed, sql

MAX_TEXT_CHARS = 100_000
_BATCH_ROWS = 200
_BATCH_SECONDS = 0.03
"""A turn's transaction may have to wait for a batch. Words that were never stemmed before take far longer."""


def settle(session: Session) -> bool:
    """Take in one batch of changed rows, the newest first. False if there was none."""
    if not sql(session, "SELECT 1 FROM index_changes LIMIT 1"):
        return False
    for kind in SOURCES:
        changed = sql(
            session,
            "SELECT id, words_only FROM index_changes WHERE kind = ? ORDER BY id DESC LIMIT ?",
            kind,
            _BATCH_ROWS,
        )
        if changed:
            _take_in(session, kind, dict(changed))
            return True
    return False


def is_far_behind(session: Session) -> bool:
    """By more than a reply should wait for, as during an import."""
    return bool(sql(session, "SELECT 1 FROM index_changes LIMIT 1 OFFSET ?", 5 * _BATCH_ROWS))


def _take_in(session: Session, kind: Kind, words_only: dict[int, bool]) -> None:
    source = SOURCES[kind]
    read = (
        f"SELECT substr({source.text}, 1, {MAX_TEXT_CHARS}), {source.private}, {source.speaker} "
        f"FROM {kind} WHERE id = ? AND {source.wanted}"
    )
    rows, done, deadline = {}, [], time.monotonic() + _BATCH_SECONDS
    for id in words_only:
        done.append(id)
        for text, private, speaker in sql(session, read, id):
            rows[id] = " ".join(terms(text)), private, speaker
        if time.monotonic() > deadline:
            break
    sql(session, f"DELETE FROM index_changes WHERE kind = ? AND id {AMONG}", kind, listed(done))
    sql(session, f"DELETE FROM index_{kind}_words WHERE rowid {AMONG}", listed(done))
    vectors.withdraw(session, kind, [id for id in done if not words_only[id]])
    if rows:
        # FTS5 writes a new segment whenever a rowid is lower than the last.
        split = [(id, words) for id, (words, _, _) in sorted(rows.items())]
        session.connection().exec_driver_sql(f"INSERT INTO index_{kind}_words (rowid, terms) VALUES (?, ?)", split)
    if entries := [(id, private, speaker) for id, (_, private, speaker) in sorted(rows.items()) if not words_only[id]]:
        vectors.enter(session, kind, entries)


def compact(session: Session, kind: Kind) -> bool:
    """One step of merging all segments, which is what drops a deleted row's words. False when that is done."""
    table = f"index_{kind}_words"
    [(before,)] = sql(session, "SELECT total_changes()")
    sql(session, f"INSERT INTO {table} ({table}, rank) VALUES ('merge', -200)")
    [(after,)] = sql(session, "SELECT total_changes()")
    return bool(after - before > 1)


def matching(
    session: Session, kind: Kind, wanted: Sequence[str], limit: int, where: str = "", *values: object
) -> list[int]:
    """The best rows by BM25 that hold any of these terms. `where` may test the columns of the kind's table."""
    if not wanted:
        return []
    table = f"index_{kind}_words"
    narrowed = f"CROSS JOIN {kind} ON {kind}.id = {table}.rowid AND {where}" if where else ""
    statement = (
        f"SELECT {table}.rowid FROM {table} {narrowed} WHERE {table} MATCH ? ORDER BY bm25({table}), 1 DESC LIMIT ?"
    )
    return [id for (id,) in sql(session, statement, *values, " OR ".join(f'"{term}"' for term in wanted), limit)]


def rarity(session: Session, kind: Kind, wanted: Sequence[str]) -> dict[str, float]:
    """Each term's inverse document frequency. A term that no row holds is the rarest."""
    [(rows,)] = sql(session, "SELECT entries FROM index_totals WHERE kind = ?", kind)
    # As if there were a hundred more rows, or in a small memory every word that it holds would look common.
    rows += 100
    counted = f"SELECT doc FROM index_{kind}_terms WHERE term = ?"
    return {term: math.log(rows / (0.5 + sum(n for (n,) in sql(session, counted, term)))) for term in wanted}


def speakers(session: Session, limit: int = 200) -> list[str]:
    """The people whom imports have named. It hops through the index, which DISTINCT would read from end to end."""
    hops = """WITH RECURSIVE hop(name) AS (
        SELECT '' UNION ALL
        SELECT (SELECT min(speaker) FROM index_entries WHERE speaker > name) FROM hop WHERE name IS NOT NULL LIMIT ?
    ) SELECT name FROM hop WHERE name != ''"""
    return [name for (name,) in sql(session, hops, limit + 1)]
