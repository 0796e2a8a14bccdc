"""The history graph's state. Its checkpoints hold ids and counts, and nothing that might have to be forgotten."""

from dataclasses import dataclass, field
from typing import Annotated

from langgraph.channels import UntrackedValue
from pydantic import BaseModel
from typing_extensions import TypedDict

from memory.backlog import Item, Said
from memory.facts import Entry
from memory.schema import Valence
from nodes.history.statements import Statement


@dataclass(frozen=True)
class Topic:
    name: str
    statement: Statement


@dataclass(frozen=True)
class Findings:
    """What the steps have made of one item so far."""

    said: Said
    stated: list[Statement]
    topics: list[Topic] = field(default_factory=list)
    opinions: list[tuple[str, Valence]] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    consulted: list[int] = field(default_factory=list)
    """The facts that the model was shown."""
    choked: bool = False


class Tally(BaseModel, frozen=True):
    pages: int = 0
    messages: int = 0
    reactions: int = 0
    opinions: int = 0
    facts: int = 0
    ended: int = 0
    choked: int = 0

    def plus(self, **counts: int) -> "Tally":
        return self.model_copy(update={name: getattr(self, name) + count for name, count in counts.items()})


class HistoryState(TypedDict, total=False):
    pages: list[list[int]]
    """For each page to summarise, the id of the copy that was last summarised (or 0), then those of the new ones."""
    queue: list[Item]
    """The next few items. The first is being worked on."""
    allowance: int
    """Items that this run may still take."""
    findings: Annotated[Findings | None, UntrackedValue]
    """Never checkpointed: a resumed run begins its item again."""
    tally: Tally
    problem: str | None
    """Why the model cannot be used."""
    report: str


STORED_TYPES = (Item, Tally)
"""What a checkpoint may hold."""
