"""Which of the owner's routes takes a call."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, model_validator
from pydantic.fields import FieldInfo

from core.text import shorten
from nodes.verbs.verb import Request
from tools.verbs import Action, Outcome

DEFAULT_PRIORITY = 50

Priority = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]
_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Words = Annotated[tuple[_Word, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Match(BaseModel, frozen=True, extra="forbid"):
    """A condition on one argument, whatever its case. Any of several words will do."""

    field: _Word
    """With a dot for one that is inside another: `params.repo`."""
    value: _Words = ()
    contains: _Words = ()

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, given: object) -> object:
        """`kind: audio` is short for the field and its value."""
        if not isinstance(given, dict) or len(given) != 1 or given.keys() & cls.model_fields.keys():
            return given
        [(field, value)] = given.items()
        return {"field": field} | (value if isinstance(value, dict) else {"value": value})

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if bool(self.value) == bool(self.contains):
            raise ValueError("it should have either “value” or “contains”")
        return self

    def __str__(self) -> str:
        return f"{self.field} {'is' if self.value else 'contains'} {' or '.join(self.value or self.contains)}"

    def holds(self, arguments: BaseModel) -> bool:
        found: object = arguments
        for name in self.field.split("."):
            found = getattr(found, name, None)
        items = found if isinstance(found, list | tuple) else [found]
        texts = [folded(item) for item in items if item is not None]
        if self.value:
            return any(folded(wanted) in texts for wanted in self.value)
        return any(folded(part) in text for part in self.contains for text in texts)

    def fault(self, schema: type[BaseModel]) -> tuple[str, str] | None:
        """Why it could never hold for a verb with these arguments, and the key that is to blame."""
        fields = dict(fields_of(schema))
        if self.field not in fields:
            return f"this verb has no argument “{shorten(self.field, 60)}”. It has {', '.join(fields)}", "field"
        choices = choices_of(fields[self.field])
        if choices and (odd := [value for value in self.value if folded(value) not in choices]):
            return f"{self.field} is never “{shorten(odd[0], 60)}”. It is one of {', '.join(choices)}", "value"
        return None


@dataclass(frozen=True)
class Candidate:
    name: str
    """As the audit log names the route."""
    priority: int
    match: Match | None
    prepare: Callable[[Request, Any], Awaitable[Action]]
    """Is handed the verb's validated arguments. It applies the guards, and changes nothing."""
    present: Callable[[Request, Outcome], Awaitable[Outcome]] | None = None
    """Adds to the reply once the call is done and audited, so that a failure here cannot put that in doubt."""


@dataclass(frozen=True)
class Offer:
    """What one kind of file holds for a verb."""

    candidates: Sequence[Candidate] = ()
    problems: Sequence[str] = ()
    """A sentence for each skipped file that may have been meant for this verb. The reply repeats them."""


def chosen(candidates: Iterable[Candidate], arguments: BaseModel) -> Candidate | None:
    """The lowest priority wins. In a tie one with a match does, since it would otherwise never get a call."""
    fitting = (each for each in candidates if each.match is None or each.match.holds(arguments))
    return min(fitting, key=lambda each: (each.priority, each.match is None, each.name), default=None)


def fields_of(schema: type[BaseModel]) -> Iterator[tuple[str, FieldInfo]]:
    """By their dotted names."""
    for name, field in schema.model_fields.items():
        inner = [part for part in _parts(field.annotation) if isinstance(part, type) and issubclass(part, BaseModel)]
        if inner:
            yield from ((f"{name}.{inside}", each) for inside, each in fields_of(inner[0]))
        else:
            yield name, field


def choices_of(field: FieldInfo) -> list[str]:
    """None, for an argument that takes any text."""
    return [each for each in _parts(field.annotation) if isinstance(each, str)]


def _parts(annotation: object) -> list[object]:
    """The plain types and literal values that an annotation is made of."""
    if (origin := get_origin(annotation)) is None:
        return [annotation]
    inside = get_args(annotation)[:1] if origin is Annotated else get_args(annotation)
    return list(inside) if origin is Literal else [part for each in inside for part in _parts(each)]


def folded(value: object) -> str:
    return " ".join(str(value).casefold().split())
