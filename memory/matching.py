"""Search as one types, for the lists on the pages."""

from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, func, true
from sqlalchemy.orm import Session

from core.text import fold


def holding(session: Session, typed: str, *columns: SQLColumnExpression[Any]) -> ColumnElement[bool]:
    """Rows with every typed word, or part of a word, whatever its case and accents. SQL's LIKE folds only ASCII."""
    if not (wanted := fold(typed).split()):
        return true()

    def holds(*values: str | None) -> bool:
        folded = fold("\n".join(filter(None, values)))
        return all(word in folded for word in wanted)

    connection = session.connection().connection.driver_connection
    assert connection
    connection.create_function("holds_typed", -1, holds)
    return func.holds_typed(*columns) == 1
