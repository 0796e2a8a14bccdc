"""The few hundred messages that are worth ranking: what the indexes propose, and what was said around it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from core.messages import Role
from memory.indexes import vectors, words
from memory.indexes.tables import listed, sql
from memory.recall.periods import Period
from memory.recall.query import Query

PROPOSED = 50
"""By each index."""
NEIGHBOURS_WITHIN = timedelta(minutes=5)
TOLD_WITHIN = timedelta(days=7)
"""People tell of a day in the days after it."""

_FROM_A_PERIOD = 100
_READ_CHARS = 100_000


@dataclass(frozen=True)
class Scope:
    exclude: Collection[int] = ()
    private: bool = False
    owner_only: bool = False


@dataclass(slots=True)
class Candidate:
    id: int
    external_id: str | None
    time: datetime
    speaker: str | None
    role: Role
    text: str
    terms: str
    vector: bytes | None
    before: int | None
    """The message before it, if that came within five minutes."""
    after: int | None
    pause: timedelta
    """Since the message before it."""


@dataclass(frozen=True)
class Proposal:
    """What keywords and dates have to say. It needs no embedding, so it is made while the query is embedded."""

    ids: list[int]
    period: Period | None
    rarity: dict[str, float]


@dataclass(frozen=True)
class Pool:
    candidates: list[Candidate]
    period: Period | None
    rarity: dict[str, float]
    vector_sum: NDArray[np.float64]
    vector_count: int


def stored(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")


def meant(session: Session, periods: Sequence[Period]) -> Period | None:
    """The latest of these periods in which anything was said."""
    for period in periods:
        if sql(session, "SELECT 1 FROM messages WHERE time >= ? AND time < ? LIMIT 1", *_bounds(period)):
            return period
    return periods[0] if periods else None


def propose(session: Session, query: Query, scope: Scope, count: int) -> Proposal:
    period = meant(session, query.periods)
    owners = "role = 'user'" if scope.owner_only else ""
    ids = words.matching(session, "messages", query.terms, count + min(len(scope.exclude), count), owners)
    if period:
        within = f"time >= ? AND time < ? AND kind != 'command' AND {owners or 1}"
        late = Period(period.start, period.end + TOLD_WITHIN)
        ids += words.matching(session, "messages", query.terms, count, within, *_bounds(late))
        latest = f"SELECT id FROM messages WHERE {within} ORDER BY time DESC LIMIT ?"
        ids += [id for (id,) in sql(session, latest, *_bounds(period), max(count, _FROM_A_PERIOD))]
    return Proposal(ids, period, words.rarity(session, "messages", query.terms))


def pool(session: Session, proposal: Proposal, nearest: list[int], scope: Scope) -> Pool:
    found: dict[int, Candidate] = {}
    wanted = {*proposal.ids, *nearest}
    for _ in range(3):  # The proposed, their neighbours, and the neighbours of those.
        loaded = _load(session, wanted - set(scope.exclude), scope.private)
        found |= {candidate.id: candidate for candidate in loaded}
        wanted = {id for one in loaded for id in (one.before, one.after) if id and id not in found}
    in_order = sorted(found.values(), key=lambda one: (one.time, one.id))
    return Pool(in_order, proposal.period, proposal.rarity, *vectors.running_sum(session, "messages"))


def _bounds(period: Period) -> tuple[str, str]:
    return stored(period.start), stored(period.end)


def _beside(sign: str, order: str) -> str:
    """Two seeks, since one comparison of (time, id) would read through all the messages of an equal time."""
    other = "SELECT id || ' ' || time FROM messages WHERE kind != 'command' AND"
    return (
        f"coalesce(({other} time = m.time AND id {sign} m.id ORDER BY id {order} LIMIT 1), "
        f"({other} time {sign} m.time ORDER BY time {order}, id {order} LIMIT 1))"
    )


_LOAD = f"""
SELECT m.id, coalesce(m.imported_id, m.external_id), m.time, m.speaker, m.role, substr(m.text, 1, {_READ_CHARS}),
    w.terms, e.vector, {_beside("<", "DESC")}, {_beside(">", "ASC")}
FROM json_each(?) AS wanted
CROSS JOIN messages AS m ON m.id = wanted.value
CROSS JOIN index_messages_words AS w ON w.rowid = m.id
CROSS JOIN index_entries AS e ON e.kind = 'messages' AND e.id = m.id
WHERE m.kind != 'command' AND (? OR m.kind != 'private')"""


def _load(session: Session, ids: set[int], private: bool) -> list[Candidate]:
    loaded = []
    for id, external_id, at, speaker, role, text, terms, vector, *beside in sql(session, _LOAD, listed(ids), private):
        time = datetime.fromisoformat(f"{at}Z")
        (before, pause), (after, _) = (_neighbour(other, time) for other in beside)
        loaded.append(Candidate(id, external_id, time, speaker, role, text, terms, vector, before, after, pause))
    return loaded


def _neighbour(other: str | None, time: datetime) -> tuple[int | None, timedelta]:
    if other is None:
        return None, timedelta.max
    id, _, at = other.partition(" ")
    gap = abs(datetime.fromisoformat(f"{at}Z") - time)
    return int(id) if gap <= NEIGHBOURS_WITHIN else None, gap
