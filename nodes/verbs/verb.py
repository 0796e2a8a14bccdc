"""What a verb is."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, model_validator
from pydantic_core import PydanticCustomError

from core.errors import InputError
from core.messages import Event, checked_text
from nodes.prompts import fill
from nodes.services import Services
from nodes.state import Situation
from tools.verbs import Action, Caller

RunGraph = Callable[[str, Mapping[str, Any]], Awaitable[Mapping[str, Any]]]
"""Runs a graph, by its name and from its input, to its last state."""


class Arguments(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    """A subclass's docstring is all that the model is told of the verb, besides its fields' names and types."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        return without_blanks(given) if isinstance(given, dict) else given


def without_blanks(given: Mapping[str, object]) -> dict[str, object]:
    """A model has to write every field, and leaves one out with a null or an empty string."""
    return {name: value for name, value in given.items() if value not in (None, "", [])}


def also_called(aliases: Mapping[str, str]) -> BeforeValidator:
    """For a choice among names, which may come in any case, or as one of `aliases`."""

    def meant(given: object) -> object:
        return aliases.get(name := given.strip().lower(), name) if isinstance(given, str) else given

    return BeforeValidator(meant)


def at_most(chars: int) -> AfterValidator:
    """For text. It stays out of the JSON schema, since a model server would unroll it into its grammar."""

    def check(text: str) -> str:
        if len(text) > chars:
            raise PydanticCustomError("string_too_long", f"it should have at most {chars:,} characters")
        try:
            return checked_text(text) if text else text
        except InputError:
            raise ValueError("it should be plain text") from None

    return AfterValidator(check)


@dataclass
class Guidance:
    """A skill's instructions for one call. A verb takes them wherever it has a model write."""

    instructions: str = ""
    names_kind: bool = False
    """Whether the skill picks its kinds of product. If not, it is taken to be about wording, and not about pictures."""
    taken: bool = False

    def take(self) -> str:
        """What to add to the end of the task."""
        self.taken = True
        return f"\n\n{fill('skill', instructions=self.instructions)}" if self.instructions else ""

    def take_for_picture(self) -> str:
        self.taken = self.names_kind
        return f"\n\n{self.instructions}" if self.taken and self.instructions else ""


@dataclass(frozen=True)
class Request:
    """What a verb is handed, besides its arguments."""

    services: Services
    caller: Caller
    emit: Callable[[Event], None]
    run_graph: RunGraph
    message_id: int | None = None
    """The owner's message, to which whatever is stored is tied."""
    situation: Situation | None = None
    """Set in a conversation."""
    guidance: Guidance = field(default_factory=Guidance)


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Verb(Generic[A]):
    name: str
    arguments: type[A]
    prepare: Callable[[Request, A], Awaitable[Action]]
    """Checks and guards the call, and changes nothing."""
    heard: Callable[[str, Situation], Mapping[str, object] | None]
    """The arguments, if the owner's words plainly ask for this verb. No model is needed then."""
