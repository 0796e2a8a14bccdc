"""Memory by layer, project and date. Unlike a recall for a prompt, this narrows first and ranks afterwards."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from core.messages import Time
from core.models import Embedder
from core.text import terms
from memory.indexes import Indexes, words
from memory.indexes.graph import SCANNED
from memory.indexes.tables import Kind, listed, sql
from memory.recall.candidates import stored
from memory.recall.signals import Meaning, shares, support, term_counts

Layer = Literal["decisions", "threads", "persona", "semantic", "raw", "documents", "notes"]

_PROPOSED = 400


class Item(BaseModel, frozen=True):
    layer: Layer
    kind: str
    id: int | None
    time: Time | None
    title: str | None = None
    """Of a page, thought or document, the speaker of an imported message, or the author of a note."""
    text: str
    reason: str | None = None
    project: str | None = None
    source: str | None = None
    score: float | None = None


@dataclass(frozen=True)
class Wanted:
    layers: Collection[Layer]
    limit: int
    query: str = ""
    terms: tuple[str, ...] = ()
    project: str | None = None
    """Word characters and hyphens only, in lower case."""
    start: datetime | None = None
    end: datetime | None = None


@dataclass(frozen=True)
class _Shelf:
    """One table's share of a layer. The strings are SQL on that table."""

    layer: Layer
    table: Kind
    columns: str
    where: str = "1"
    time: str = "time"
    in_project: str = "?1 IS NULL"
    listing: str = "1"
    """Which rows are shown when there is no query."""
    item_id: str = "id"


def _facts(layer: Layer, kinds: str) -> _Shelf:
    public = "NOT EXISTS (SELECT 1 FROM messages WHERE messages.id = message_id AND messages.kind = 'private')"
    where = f"kind IN ({kinds}) AND ended IS NULL AND {public}"
    return _Shelf(layer, "facts", "kind, text, reason, project", where, in_project="project = ?1")


def _of_its_document(column: str) -> str:
    return f"(SELECT {column} FROM documents WHERE documents.id = document_id)"


def _notes(table: Kind, note_id: str, listing: str) -> _Shelf:
    """A question stands for its note."""

    def of_it(column: str) -> str:
        return f"(SELECT {column} FROM notes AS note WHERE note.id = {table}.{note_id})"

    columns = f"'note' AS kind, {of_it('author')} AS title, {of_it('text')} AS text"
    tagged = f"?1 IN (SELECT value FROM json_each({of_it('tags')}))"
    return _Shelf("notes", table, columns, time=of_it("time"), in_project=tagged, listing=listing, item_id=note_id)


_MESSAGES = _Shelf(
    "raw",
    "messages",
    "iif(role = 'user', 'message', 'reply') AS kind, speaker AS title, text",
    # What an earlier recall said would be found again by the next one.
    "kind NOT IN ('private', 'command') AND sandbox IS NULL "
    "AND NOT EXISTS (SELECT 1 FROM audit WHERE audit.run_id = messages.run_id AND verb = 'recall')",
    in_project="lower(text) || ' ' GLOB '*#' || ?1 || '[^a-z0-9_-]*' "
    "OR EXISTS (SELECT 1 FROM facts WHERE message_id = messages.id AND project = ?1)",
)
_SHELVES = (
    _facts("decisions", "'decision'"),
    _facts("threads", "'thread'"),
    _facts("persona", "'fact', 'insight'"),
    replace(_MESSAGES, layer="semantic", listing="0"),
    _MESSAGES,
    _Shelf("semantic", "knowledge", "'page' AS kind, title, summary AS text, url AS source"),
    _Shelf("semantic", "thoughts", "'thought' AS kind, title, text"),
    _notes("notes", "id", listing="1"),
    _notes("questions", "note_id", listing="0"),
    _Shelf(
        "documents",
        "passages",
        f"'passage' AS kind, {_of_its_document('title')} || iif(place = '', '', ', ' || place) AS title, text, "
        f"{_of_its_document('source')} AS source, {_of_its_document('project')} AS project",
        f"{_of_its_document('digest')} != ''",
        time=_of_its_document("time"),
        in_project=f"{_of_its_document('project')} = ?1",
        listing="id IN (SELECT min(id) FROM passages GROUP BY document_id)",
    ),
)


async def look_through(indexes: Indexes, embedder: Embedder, wanted: Wanted, floor: float) -> list[Item]:
    """The best that reach `floor`, or with no query the newest."""
    await indexes.settle()
    shelves = [shelf for shelf in _SHELVES if shelf.layer in wanted.layers]
    meaning, nearest = None, {}
    if wanted.query and (scale := indexes.scale):
        embedded = await embedder.embed([wanted.query])
        if embedded is not None and indexes.fits(embedded):
            meaning = Meaning(embedded[0], scale)
            sizes = dict(await indexes.read(lambda session: sql(session, "SELECT kind, vectors FROM index_totals")))
            for table in {shelf.table for shelf in shelves if sizes[shelf.table] > SCANNED}:
                nearest[table] = await indexes.graph.nearest(
                    table, embedded, _PROPOSED, among=sizes[table], private=False
                )

    def find(session: Session) -> list[Item]:
        found: dict[tuple[str, int | None], Item] = {}
        for shelf in shelves:
            narrowed = _Narrowed(session, shelf, wanted)
            by_meaning = None if shelf.layer == "raw" else meaning
            items = (
                narrowed.best(by_meaning, nearest.get(shelf.table, []), floor) if wanted.query else narrowed.newest()
            )
            for item in items:
                key = item.kind, item.id
                found[key] = max(item, found.get(key, item), key=_worth) if shelf.layer == "notes" else item
        return [*found.values(), *(_standing(session, wanted) if "persona" in wanted.layers else ())]

    return sorted(await indexes.read(find), key=_worth, reverse=True)[: wanted.limit]


def _worth(item: Item) -> tuple[float, float, int]:
    return item.score or 0, item.time.timestamp() if item.time else np.inf, item.id or 0


class _Narrowed:
    """The rows of a shelf that pass the filters."""

    def __init__(self, session: Session, shelf: _Shelf, wanted: Wanted) -> None:
        self._session, self._shelf, self._wanted = session, shelf, wanted
        self._where = (
            f"{shelf.where} AND (?1 IS NULL OR {shelf.in_project}) AND {shelf.time} >= ?2 AND {shelf.time} < ?3"
        )
        self._values = (wanted.project, *_bounds(wanted))

    def newest(self) -> list[Item]:
        return self._items(dict.fromkeys(self._latest(self._shelf.listing, self._wanted.limit)))

    def best(self, meaning: Meaning | None, nearest: list[int], floor: float) -> list[Item]:
        """The vector index knows no filters, so the newest rows that pass them are compared one by one as well."""
        table, asked = self._shelf.table, self._wanted.terms
        ids = words.matching(self._session, table, asked, _PROPOSED, self._where, *self._values)
        if meaning:
            ids += self._latest("1", SCANNED) + self._latest(f"id IN ({','.join(map(str, nearest))})", len(nearest))
        rows = sql(
            self._session,
            f"SELECT e.id, e.vector, w.terms FROM json_each(?) AS wanted "
            f"CROSS JOIN index_entries AS e ON e.kind = ? AND e.id = wanted.value "
            f"CROSS JOIN index_{table}_words AS w ON w.rowid = e.id",
            *(listed(set(ids)), table),
        )
        held = term_counts([row.terms for row in rows], asked) > 0
        coverage = held @ shares(words.rarity(self._session, table, asked), asked)
        closeness = meaning.closeness([row.vector for row in rows]) if meaning else np.full(len(rows), np.nan)
        # What has every word is found, whatever the embedder makes of it.
        scores = np.fmax(support(coverage, closeness), 0.9 * coverage**2)
        passed = sorted((round(float(score), 3), row.id) for row, score in zip(rows, scores, strict=True))
        return self._items({id: score for score, id in passed[-self._wanted.limit :] if score >= floor})

    def _latest(self, condition: str, limit: int) -> list[int]:
        shelf = self._shelf
        statement = (
            f"SELECT id FROM {shelf.table} WHERE {condition} AND {self._where} "
            f"ORDER BY {shelf.time} DESC, id DESC LIMIT ?4"
        )
        return [id for (id,) in sql(self._session, statement, *self._values, limit)]

    def _items(self, scores: dict[int, float | None]) -> list[Item]:
        shelf = self._shelf
        statement = (
            f"SELECT id AS row_id, {shelf.item_id} AS id, {shelf.time} || 'Z' AS time, {shelf.columns} "
            f"FROM {shelf.table} WHERE {shelf.table}.id IN (SELECT value FROM json_each(?))"
        )
        rows = sql(self._session, statement, listed(scores))
        return [Item(layer=shelf.layer, score=scores[row.row_id], **row._asdict()) for row in rows]


def _standing(session: Session, wanted: Wanted) -> Iterator[Item]:
    """Likes, dislikes and the profile. They are in no index and no project, and the profile has no date."""
    if wanted.project:
        return
    tastes = (
        "SELECT valence AS kind, id, time || 'Z' AS time, topic AS text FROM preferences WHERE time >= ? AND time < ?"
    )
    items = [Item(layer="persona", **row._asdict()) for row in sql(session, tastes, *_bounds(wanted))]
    if not (wanted.start or wanted.end):
        for row in sql(session, "SELECT name, location, zone FROM profile WHERE name IS NOT NULL"):
            text = "; ".join(f"{field}: {value}" for field, value in row._asdict().items() if value)
            items.append(Item(layer="persona", kind="profile", id=None, time=None, text=text))
    for item in items:
        if not wanted.query:
            yield item
        elif held := set(wanted.terms).intersection(terms(f"{item.kind} {item.text}")):
            yield item.model_copy(update={"score": round(0.9 * len(held) / len(wanted.terms), 3)})


def _bounds(wanted: Wanted) -> tuple[str, str]:
    """As text that no column's affinity can take for a number."""
    return stored(wanted.start) if wanted.start else "0000-01-01", stored(wanted.end) if wanted.end else "9999-12-31"
