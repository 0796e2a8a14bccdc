"""The thinking graph's state."""

from datetime import datetime

from typing_extensions import TypedDict

from core.messages import Answer
from memory.schema import SeedKind
from nodes.state import Checked, Lookup, Passage, Value
from nodes.verify import DraftState


class Seed(Value, frozen=True):
    """What a run starts from."""

    kind: SeedKind
    topic: str
    """For free exploration, the known interests, until the model has picked a subject near them."""
    preference_id: int | None = None
    message_id: int | None = None
    since: datetime | None = None
    """When the owner last heard about it, if this is a follow-up."""
    known: str = ""
    """What they heard then."""
    displaces: int | None = None
    """The waiting thought that has to make room, if the backlog is full."""


class Ending(Value, frozen=True):
    """Why a run yields no thought."""

    reason: str
    outage: bool = False


class ThinkingInput(TypedDict, total=False):
    topic: str
    """Without one, she picks a seed."""
    message_id: int | None


class ThinkingState(ThinkingInput, DraftState, total=False):
    seed: Seed
    seeding_id: int | None
    reflection: str
    title: str
    write_up: Answer
    ending: Ending | None
    thought_id: int | None
    report: str


STORED_TYPES = (Answer, Checked, Ending, Lookup, Passage, Seed)
"""What a checkpoint may hold."""
