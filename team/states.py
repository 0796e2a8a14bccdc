"""Labels are the state machine. People move an issue on, and only the worker sets `in-review`."""

from collections.abc import Iterable
from enum import StrEnum


class State(StrEnum):
    """In the order of the work. A bug, like an issue in progress, is one step from review."""

    BACKLOG = "backlog"
    REQUIREMENTS = "requirements"
    SPECIFICATION = "specification"
    IN_PROGRESS = "in-progress"
    BUG = "bug"
    IN_REVIEW = "in-review"


def states_in(labels: Iterable[str]) -> tuple[State, ...]:
    """GitHub ignores the case of a label."""
    named = {label.lower() for label in labels}
    return tuple(state for state in State if state in named)


def state_of(labels: Iterable[str]) -> State | None:
    """A move is two steps, so there may be two labels or none. `backlog` parks an issue, or else the furthest wins."""
    states = states_in(labels)
    if State.BACKLOG in states:
        return State.BACKLOG
    return states[-1] if states else None
