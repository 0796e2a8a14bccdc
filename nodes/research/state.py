"""The research graph's state."""

from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from core.messages import Answer, Source
from nodes.state import Checked, Lookup, Passage, ResearchState, Value

Depth = Literal["quick", "standard", "deep"]

QUESTIONS: dict[Depth, int] = {"quick": 1, "standard": 3, "deep": 5}
MAX_SOURCES = 5


class Section(Value, frozen=True):
    question: str
    evidence: list[Passage] = Field(default_factory=list)
    excerpts: list[Passage] = Field(default_factory=list)
    """What is quoted if nothing that the model writes holds up."""
    gap: str = ""
    """Why there is no evidence."""
    checked: Checked | None = None
    is_summary: bool = False

    @property
    def answer(self) -> Answer | None:
        """What passed the check, with source numbers of its own."""
        return self.checked.answer if self.checked and self.checked.passed else None


class ReportInput(TypedDict, total=False):
    topic: str
    depth: Depth
    max_sources: int
    """For the whole report."""
    guidance: str
    """A skill's, for the end of each task."""


class ReportState(ReportInput, ResearchState, total=False):
    questions: list[str]
    """One for each lookup."""
    subject: str
    """The topic, fit to be sent."""
    section_tokens: int
    model_problem: str | None
    waiting: list[Section]
    """The first is being written."""
    written: list[Section]
    draft: str | None
    reply: Answer


STORED_TYPES = (Answer, Checked, Lookup, Passage, Section, Source)
