"""The graphs' state. A node returns only the keys that it changes."""

from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel
from typing_extensions import TypedDict

from core.evidence import Hit
from core.messages import Answer, Source
from core.models import Turn
from memory.profile import Profile
from memory.schema.audit import Chooser

Mode = Literal["auto", "private", "search"]
Route = Literal[
    "search", "earlier", "memory", "personal", "write", "chat", "private", "sums", "document", "rework", "library"
]
Recency = Literal["day", "week", "month", "year"]


class Value(BaseModel, frozen=True):
    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Period(Value, frozen=True):
    first: date
    last: date


class Lookup(Value, frozen=True):
    """One part of a question, and all that was done to answer it."""

    kind: Literal["web", "weather", "link", "browser", "memory", "document", "library"] = "web"
    """`browser`: a link that is to be read there, or any lookup once one of its pages has been."""
    query: str
    """What leaves the machine next: search words, a place or an address."""
    topic: str = ""
    """The words by which passages are ranked. They stay here."""
    crux: str = ""
    """The words that the evidence must hold. For a follow-up, the new ones."""
    fallback: str = ""
    """The query for a second search."""
    period: Period | None = None
    recency: Recency | None = None

    sent: list[str] = []
    hits: list[Hit] = []
    visits: dict[str, str] = {}
    """Each address that was tried, with what went wrong, or nothing."""
    page_ids: list[int] = []
    problem: str | None = None
    """Why the search, forecast or link failed. Finding nothing is no problem."""
    maybe_blocked: bool = False
    outdated: int = 0
    """Pages that were dropped for their age."""
    told: int = 0
    """Pages and passages that were dropped because an earlier briefing had them."""
    settled: bool = False
    """Whether there is evidence enough, or no use in looking further."""


class Passage(Value, frozen=True):
    page_id: int
    position: int
    text: str
    part: int = 0


class Situation(Value, frozen=True):
    """What she knows before she reads the message."""

    now: datetime
    profile: Profile
    history: list[Turn]
    history_from: int | None = None
    """The id of its first answer, where the next turn's history starts too."""
    links: list[str]
    """Addresses that the conversation already holds."""
    last_answer: str
    """Her last answer, if it had sources."""
    last_lookups: list[Lookup]
    last_sources: list[Source] = []
    last_briefing: str = ""
    """What this scheduled task said the time before."""
    last_recollected: str = ""
    """What her last answer was about, if it came from the owner's own words."""
    last_consulted: str = ""
    """The same, if it came from the library."""
    notes: str = ""
    """What memory gave for this message, as the model sees it."""
    notes_beside_sources: str = ""
    """The same, without her own earlier words."""
    in_view: dict[int, str] = {}
    """The earlier messages behind the history and the notes, by id."""
    summary_ids: list[int] = []
    """Recalled knowledge, as pages that an answer may cite."""
    carriers: list[int] = []
    """The messages whose files are at hand: this one, the one that it quotes, or those behind her last answer."""
    from_files: list[str] = []
    """Her turns in `history` that rest on a file. No query is written with those in view."""


class Checked(Value, frozen=True):
    """A draft after the claim check."""

    answer: Answer
    passed: int
    failures: list[tuple[str, str]]
    """Each sentence that failed, and why."""
    translated: bool


class Wish(Value, frozen=True):
    """A call of a verb that is yet to be made."""

    verb: str
    arguments: dict[str, Any]
    chooser: Chooser = "owner"
    exposed: bool = False
    """Whether anyone else's words may have shaped it."""


class Trace(Value, frozen=True):
    """What stays of a run once its checkpoints are gone."""

    route: Route | None = None
    lookups: list[Lookup] = []
    failures: list[tuple[str, str]] = []
    model_problem: str | None = None
    history_from: int | None = None


class ResearchState(TypedDict, total=False):
    """What `search`, `read` and `select` work on, whichever graph they serve."""

    today: date
    lookups: list[Lookup]
    evidence_tokens: int
    steps_left: int
    told: list[Source]
    """What earlier briefings cited, which `select` leaves out."""
    evidence: list[Passage]
    excerpts: list[Passage]
    """The few passages that serve as the answer when no model does."""


class ChatInput(TypedDict, total=False):
    text: str
    mode: Mode
    message_id: int
    quoted_id: int | None
    attached: list[int]
    """Of the messages that `text` stands for, those that came with files."""
    schedule_id: int
    """Set for a scheduled task, which stands apart from the conversation."""


class ChatState(ChatInput, ResearchState, total=False):
    situation: Situation
    route: Route
    may_be_a_wish: bool
    """The plan took the message for one. `route` serves if it turns out to be none."""
    wish: Wish | None
    noted: bool
    """A note was saved for this very question, so it is not looked up elsewhere."""
    remarks: list[str]
    reckoned: str
    """The answer to a question about the calendar."""
    model_problem: str | None
    draft: str | None
    checked: Checked
    repairing: bool
    reply: Answer
    outcome: str
    rests_on: list[int]
    stays_private: bool


def is_attended(state: ResearchState) -> bool:
    """Whether the owner is waiting for this run, as opposed to a scheduled task or a thought."""
    return is_chat(state) and "schedule_id" not in state


def is_chat(state: ResearchState) -> bool:
    return "situation" in state


STORED_TYPES = (Answer, Checked, Lookup, Passage, Situation, Source, Wish)
"""What a checkpoint may hold."""
