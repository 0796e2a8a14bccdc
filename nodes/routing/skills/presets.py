"""Arguments that a skill gives where the caller left them out."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from core.settings import explain
from core.text import shorten
from nodes.routing.choosing import fields_of

_THE_CALLERS = ("action", "scope", "entry")
"""These say what is done, or are the owner's own words. A copied skill must not turn a listing into a new watch."""


def flattened(presets: Mapping[str, object], within: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Each value with the keys that lead to it."""
    for name, value in presets.items():
        if isinstance(value, dict):
            yield from flattened(value, (*within, name))
        else:
            yield (*within, name), value


def fault(schema: type[BaseModel], name: str, value: object) -> str | None:
    fields = {
        dotted: field
        for dotted, field in fields_of(schema)
        if not field.is_required() and dotted.partition(".")[0] not in _THE_CALLERS
    }
    if not (field := fields.get(name)):
        return f"“{shorten(name, 60)}” cannot be preset for this verb. These can: {', '.join(fields)}"
    checked: Any = Annotated[(field.annotation, *field.metadata)] if field.metadata else field.annotation
    try:
        TypeAdapter(checked).validate_python(value)
    except ValidationError as error:
        return f"{name}: {explain(error.errors()[0]['msg'])}"
    return None


def filled_in(arguments: BaseModel, presets: Mapping[str, object]) -> dict[str, Any]:
    """What the caller gave wins. The result is still to be validated."""
    given = arguments.model_dump(exclude_unset=True)
    for dotted, value in presets.items():
        *outer, name = dotted.split(".")
        holder = given
        for key in outer:
            holder = holder.setdefault(key, {})
        holder.setdefault(name, value)
    return given
