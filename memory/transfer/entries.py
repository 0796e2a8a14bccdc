"""What a file can hold, whatever its format. An export is these, one a line.

Entries refer to each other by `number`, which means something only inside one file.
"""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from core.domains import Permission
from core.messages import Role, Source
from memory.schedules import MAX_TASK_CHARS
from memory.schema import FactKind, MessageKind, Origin, ScheduleKind, SeedKind, Valence
from memory.schema.library import DocumentKind
from memory.schema.watches import Target
from memory.transfer.fields import (
    YEARS,
    Address,
    DomainName,
    Label,
    Moment,
    Number,
    Required,
    Rule,
    Score,
    Text,
    storable,
)

CHANNEL = "import"


class Reference(Source, frozen=True):
    url: Text
    title: Text
    quotes: list[Text]
    image: Text | None = None


class Message(BaseModel):
    time: Moment
    role: Role
    text: Text
    speaker: Label | None = None
    penny: Literal["message"] = "message"
    number: Number | None = None
    kind: MessageKind = "imported"
    origin: Origin
    channel: Label = CHANNEL
    external_id: Label | None = None
    imported_id: Label | None = None
    run_id: Label | None = None
    digested: bool = False
    sources: list[Reference] = []
    reply_to: Number | None = None
    quoted_id: Number | None = None
    cites: list[Number] = []


class Reaction(BaseModel):
    penny: Literal["reaction"] = "reaction"
    message_id: Number
    emoji: Annotated[Label, Field(min_length=1, max_length=100)]
    time: Moment
    digested: bool = False


class Profile(BaseModel):
    penny: Literal["profile"] = "profile"
    name: Label | None = None
    location: Label | None = None
    zone: Label | None = None


class Parameter(BaseModel):
    penny: Literal["parameter"] = "parameter"
    name: Label
    value: Label


class Fact(BaseModel):
    penny: Literal["fact"] = "fact"
    number: Number
    kind: FactKind
    origin: Origin
    subject: Text
    text: Text
    reason: Text | None = None
    quote: Text
    message_id: Number | None = None
    project: Text | None = None
    time: Moment
    ended: Moment | None = None


class Succession(BaseModel):
    """It stands apart from its facts because the later of the two may come later in the file."""

    penny: Literal["succession"] = "succession"
    number: Number
    superseded_by: Number


class Preference(BaseModel):
    penny: Literal["preference"] = "preference"
    number: Number
    origin: Origin
    topic: Text
    valence: Valence
    mentions: Number
    time: Moment
    messages: list[Number] = []


class Knowledge(BaseModel):
    penny: Literal["knowledge"] = "knowledge"
    origin: Origin
    url: Address
    title: Text
    summary: Text
    time: Moment
    messages: list[Number] = []


class Thought(BaseModel):
    penny: Literal["thought"] = "thought"
    origin: Origin
    title: Text
    text: Text
    sources: list[Reference] = []
    image: Text | None = None
    preference_id: Number | None = None
    time: Moment
    shared: Moment | None = None
    read: Moment | None = None
    valence: Valence | None = None
    reflection: Text = ""
    seed_kind: SeedKind = "free"
    seed: Text = ""
    message_id: Number | None = None
    shared_in: Number | None = None
    withdrawn: Text | None = None
    run_id: Label | None = None


class Schedule(BaseModel):
    penny: Literal["schedule"] = "schedule"
    kind: ScheduleKind
    task: Annotated[str, Field(min_length=1, max_length=MAX_TASK_CHARS), BeforeValidator(storable)]
    rule: Rule | None = None
    zone: Label = ""
    next_run: Moment | None = None
    """A repeat needs none."""
    message_id: Number | None = None


class Domain(BaseModel):
    penny: Literal["domain"] = "domain"
    domain: DomainName
    permission: Permission
    time: Moment


class Journal(BaseModel):
    penny: Literal["journal"] = "journal"
    day: Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 12, 31))]
    time: Moment
    origin: Origin = "owner"
    run_id: Label | None = None
    message_id: Number | None = None
    wins: list[Text] = []
    blockers: list[Text] = []
    mood_score: Score | None = None
    energy_score: Score | None = None
    mood_text: Text = ""
    energy_text: Text = ""
    note: Text = ""
    remember_tomorrow: Text = ""
    project: Text = ""
    weekly_review_flag: bool = False


class Document(BaseModel):
    """Its passages are on its line, so that it arrives whole or not at all."""

    penny: Literal["document"] = "document"
    origin: Origin
    kind: DocumentKind
    source: Required
    title: Text
    digest: Required
    project: Text | None = None
    message_id: Number | None = None
    time: Moment
    passages: list[tuple[Text, Text]] = []
    """Each is a place and a text."""


class Watch(BaseModel):
    penny: Literal["watch"] = "watch"
    number: Number | None = None
    """What the owner calls it by. It keeps that if it is free."""
    target: Target
    scope: Required
    look_for: Label = ""
    seconds: Annotated[float, Field(ge=60, le=366 * 86_400)] | None = None
    origin: Origin = "owner"
    time: Moment
    message_id: Number | None = None
    title: Text = ""
    summary: Text = ""
    state: dict[str, Any] | None = None
    checks: Annotated[int, Field(ge=0, lt=2**31)] = 0
    checked: Moment | None = None
    retry: Moment | None = None
    failures: Annotated[int, Field(ge=0, lt=2**31)] = 0
    error: Text = ""
    failure_told: bool = False


class Note(BaseModel):
    penny: Literal["note"] = "note"
    origin: Literal["agent"] = "agent"
    author: Annotated[Label, Field(min_length=1)]
    text: Text
    tags: Annotated[list[Label], Field(max_length=100)] = []
    confidence: Annotated[float, Field(ge=0, le=1)]
    time: Moment
    questions: Annotated[list[Label], Field(max_length=100)] = []


Entry = (
    Message | Reaction | Profile | Parameter | Fact | Succession | Preference | Knowledge | Thought | Schedule | Domain
    | Journal | Document | Watch | Note
)  # fmt: skip
