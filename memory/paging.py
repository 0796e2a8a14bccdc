"""Pages of a table, newest first. Each goes on from a key, so the thousandth costs what the first does."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

from sqlalchemy import Row, Select, SQLColumnExpression, literal_column
from sqlalchemy.orm import QueryableAttribute, Session

T = TypeVar("T")

BOOKMARK = r"^[0-9]{1,17}-[0-9]{1,18}$"
"""A row's time in microseconds, and its rowid, which orders the rows of one moment. It outlives its row."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Leaf(Generic[T]):
    rows: list[T]
    older: str | None
    """The bookmark of the next page, if there is one."""


def leaf(
    session: Session,
    query: Select[*tuple[Any, ...]],
    time: QueryableAttribute[datetime],
    before: str | None,
    limit: int,
) -> Leaf[Row[*tuple[Any, ...]]]:
    """`time` needs an index."""
    rowid: SQLColumnExpression[int] = literal_column(f"{time.class_.__tablename__}.rowid")
    if before:
        ticks, last = map(int, before.split("-"))
        moment = _EPOCH + ticks * _TICK
        query = query.where(time <= moment, (time < moment) | (rowid < last))
    keyed = query.add_columns(time.label("key_time"), rowid.label("key_rowid"))
    rows = list(session.execute(keyed.order_by(time.desc(), rowid.desc()).limit(limit + 1)))
    if len(rows) <= limit:
        return Leaf(rows, None)
    end = rows[limit - 1]
    return Leaf(rows[:limit], f"{(end.key_time - _EPOCH) // _TICK}-{end.key_rowid}")
