"""What a recall gives back. Every list is best first."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel

from core.markup import uncited
from core.messages import Role
from memory.schema import FactKind, Origin
from memory.schema.library import DocumentKind, DocumentRow, PassageRow


class RecalledMessage(BaseModel):
    id: int
    external_id: str | None
    time: datetime
    speaker: str
    role: Role
    text: str
    score: float


class RecalledPage(BaseModel):
    id: int
    url: str
    title: str
    summary: str
    time: datetime
    score: float


class RecalledFact(BaseModel):
    id: int
    kind: FactKind
    origin: Origin
    text: str
    reason: str | None
    quote: str
    project: str | None
    time: datetime
    ended: datetime | None
    message_id: int | None
    score: float


class RecalledThought(BaseModel):
    id: int
    title: str
    text: Annotated[str, AfterValidator(uncited)]
    """Without its source numbers, which a model would take for those of the turn at hand."""
    time: datetime
    score: float


class RecalledPassage(BaseModel):
    id: int
    document_id: int
    title: str
    """The document's."""
    kind: DocumentKind
    source: str
    place: str
    text: str
    project: str | None
    time: datetime
    """When the document was read."""
    score: float

    @classmethod
    def of(cls, passage: PassageRow, document: DocumentRow, score: float) -> Self:
        return cls.model_validate(vars(document) | vars(passage) | {"score": score})

    @property
    def citation(self) -> str:
        return f"{self.title}, {self.place}" if self.place else self.title


class RecalledNote(BaseModel):
    id: int
    author: str
    text: str
    tags: list[str]
    confidence: float
    questions: list[str]
    time: datetime
    score: float
    coverage: float
    """How much of the query's topic the note and its questions hold."""
    question: str | None
    """The one of its questions that the query asks, if any."""


class Recalled(BaseModel):
    messages: list[RecalledMessage] = []
    knowledge: list[RecalledPage] = []
    facts: list[RecalledFact] = []
    thoughts: list[RecalledThought] = []
    passages: list[RecalledPassage] = []
    notes: list[RecalledNote] = []


class Weighed(BaseModel):
    message: RecalledMessage
    signals: dict[str, float]
    """Each times its weight, they add up to the message's score."""
    support: float
    """How well this message alone bears out the query."""
    recalled: bool


class Explanation(BaseModel):
    """Why a query recalled the messages that it did."""

    terms: list[str]
    speakers: list[str]
    period: tuple[datetime, datetime] | None
    weights: dict[str, float]
    support: float
    floor: float
    opened: bool
    """Whether the best support reached the floor, or the query asked for a period as a whole."""
    candidates: list[Weighed]
