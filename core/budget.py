"""What background work may still spend today. The doors to the model and to search charge it."""

from contextvars import ContextVar
from typing import Literal

from core.errors import SpentError

Expense = Literal["model calls", "searches"]

allowance: ContextVar[dict[Expense, int] | None] = ContextVar("allowance", default=None)
"""Unset for whatever the owner asked for."""


def charge(expense: Expense) -> None:
    if (left := allowance.get()) is None:
        return
    if left[expense] < 1:
        raise SpentError(f"Today's {expense} are used up.")
    left[expense] -= 1
