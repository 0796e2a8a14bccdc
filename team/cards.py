"""What the board hands out. All the text in it is from trusted authors, and only the team's own posts have marks."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from team.states import State, state_of, states_in


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    author: str
    url: str
    labels: tuple[str, ...]
    open: bool
    created: datetime
    updated: datetime
    ours: bool
    """As an App, also what `/bug` and `/feature` filed."""
    marks: tuple[str, ...]
    closed: datetime | None = None
    not_planned: bool = False
    """Whether it was closed without being done: as not planned, or as a duplicate."""
    reopened: bool = False

    @property
    def state(self) -> State | None:
        return state_of(self.labels)

    @property
    def states(self) -> tuple[State, ...]:
        """More than one after a move that was left half done."""
        return states_in(self.labels)


@dataclass(frozen=True)
class Pull:
    number: int
    title: str
    body: str
    author: str
    url: str
    branch: str
    """Empty for a fork's, whose name means nothing in this repository."""
    sha: str
    base: str
    open: bool
    merged: bool
    mergeable: bool | None
    """None in a list, and while GitHub works it out."""
    draft: bool
    created: datetime
    ours: bool
    marks: tuple[str, ...]
    closes: tuple[int, ...]
    """The issues that its description says it closes."""


@dataclass(frozen=True)
class Said:
    id: int
    author: str
    text: str
    time: datetime
    ours: bool = False
    marks: tuple[str, ...] = ()
    place: str = ""
    """`path:line`, for a comment on the code."""
    verdict: str = ""
    """For a review: `approved`, `changes_requested` or `commented`."""

    @property
    def kind(self) -> Literal["comment", "review", "line"]:
        return "review" if self.verdict else "line" if self.place else "comment"

    @property
    def key(self) -> str:
        """GitHub counts each kind by itself, so an id alone may name two things."""
        return f"{self.kind}-{self.id}"
