"""Choices of the owner's own, such as a `monitor` target that only a rule knows. Every other check stays."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, get_origin

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    ModelWrapValidatorHandler,
    PlainSerializer,
    WithJsonSchema,
    WrapValidator,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from nodes.routing.choosing import choices_of, folded
from nodes.verbs.verb import Arguments

MAX_PARAMS_CHARS = 20_000

Own = Mapping[str, Sequence[str]]
"""The values, by argument."""


class OwnAction(Arguments, frozen=True):
    """A dispatch whose parameters only its tool knows."""

    action: str
    params: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Mapping[str, Any]) -> object:
        """The built-in verb takes an action that it does not know for the name of a command."""
        given = {name: value for name, value in given.items() if name != "confirm" and value is not None}
        if (name := _command_in(given)) is None:
            return given
        params = {key: value for key, value in given["params"].items() if key != "name"}
        return given | {"action": name, "params": params}

    @field_validator("params")
    @classmethod
    def _bounded(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if len(json.dumps(params, ensure_ascii=False, allow_nan=False).encode().decode()) > MAX_PARAMS_CHARS:
            raise PydanticCustomError("string_too_long", f"it should have at most {MAX_PARAMS_CHARS:,} characters")
        return params


def own_in(given: Mapping[str, object], own: Own) -> Own:
    """Those of them that a call names."""
    if (name := _command_in(given)) is not None:
        given = {"action": name}
    return {field: [word] for field, values in own.items() if (word := _word(given.get(field))) in values}


def widened(schema: type[Arguments], own: Own) -> type[Arguments]:
    if not own:
        return schema
    fields: dict[str, Any] = {name: _field(schema, name, values) for name, values in own.items()}

    def as_given(cls: Any, given: Any, check: ModelWrapValidatorHandler[Any], /) -> Any:
        """A verb may take a word for another name of its own choice, as ingest does with `pdf`."""
        checked = check(given)
        renamed = own_in(given, own) if isinstance(given, dict) and "params" not in schema.model_fields else {}
        words = {name: word for name, [word] in renamed.items() if not isinstance(getattr(checked, name), list)}
        return checked.model_copy(update=words)

    checks: dict[str, Any] = {"as_given": model_validator(mode="wrap")(as_given)}
    return create_model(schema.__name__, __base__=schema, __doc__=schema.__doc__, __validators__=checks, **fields)


def _field(schema: type[BaseModel], name: str, values: Sequence[str]) -> tuple[object, object]:
    field = schema.model_fields[name]
    listed = get_origin(field.annotation) is list
    shown: dict[str, Any] = {"type": "string", "enum": [*choices_of(field), *values]}
    if listed:
        shown = {"type": "array", "items": shown}
    elif not field.is_required():
        shown = {"anyOf": [shown, {"type": "null"}]}
    marks = (WrapValidator(partial(_checked, values, listed)), PlainSerializer(_same), WithJsonSchema(shown))
    default = ... if field.is_required() else field.get_default(call_default_factory=True, validated_data={})
    return Annotated[(field.annotation, *field.metadata, *marks)], default


def _checked(values: Sequence[str], listed: bool, given: object, check: Callable[[object], object]) -> object:
    if (word := _word(given)) not in values:
        return check(given)
    return [word] if listed else word


def _same(value: Any) -> Any:
    return value


def _word(given: object) -> str:
    match given:
        case str(word) | [str(word)]:
            return folded(word)
    return ""


def _command_in(given: Mapping[str, object]) -> str | None:
    match given:
        case {"action": "command", "params": {"name": str(name)}}:
            return name
    return None
