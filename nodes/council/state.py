"""The council graph's state, and what comes of it."""

from typing import Literal

from pydantic import BaseModel
from typing_extensions import TypedDict

from core.messages import Answer, Source
from nodes.council.members import RESEARCHER, Member
from nodes.state import Lookup, Passage, ResearchState, Value

Vote = Literal["agree", "partly", "disagree"]
Stage = Literal["debate", "conclusion", "vote"]

CHAIR = Member(name="penny", brief="")


class Speech(Value, frozen=True):
    member: Member
    stage: Stage
    round: int
    answer: Answer
    """As checked, with source numbers of its own."""
    failures: list[tuple[str, str]]
    is_new: bool


class Remark(BaseModel):
    member: str
    round: int
    text: str


class Dissent(BaseModel):
    member: str
    vote: Vote
    reason: str | None


class Absence(BaseModel):
    member: str
    problem: str


class Verdict(BaseModel):
    """The result for programs. Its texts cite the reply's sources."""

    question: str
    recommendation: str | None
    agreed: list[str]
    dissent: list[Dissent]
    transcript: list[Remark]
    rounds: int
    absent: list[Absence]


class CouncilInput(TypedDict, total=False):
    topic: str
    rounds: int
    """At most."""


class CouncilState(CouncilInput, ResearchState, total=False):
    members: list[Member]
    """Those whose model has not failed."""
    absent: dict[str, str]
    """Why, by title."""
    notes: str
    """What memory gave. Every member sees it, or none."""
    in_view: dict[int, str]
    speech_tokens: int
    round: int
    stage: Stage
    waiting: list[Member]
    """The first has the floor."""
    draft: str | None
    transcript: list[Speech]
    votes: dict[str, Vote]
    """By title."""
    remarks: list[str]
    reply: Answer
    rests_on: list[int]


def speakers(state: CouncilState) -> list[Member]:
    """Without sources, the Researcher has nothing to report."""
    return [member for member in state["members"] if state["evidence"] or member.name != RESEARCHER]


STORED_TYPES = (Answer, Lookup, Member, Passage, Source, Speech)
