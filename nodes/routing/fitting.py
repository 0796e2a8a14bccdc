"""Turns a verb's arguments into a tool's."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from string import Template
from typing import Any

_SUBJECTS = ("query", "topic", "source", "scope", "prompt", "message", "entry.note", "params.body", "params.args")
"""Of these, a verb has the one that says what the call is about."""
_TYPES: dict[str, type | tuple[type, ...]] = {
    "integer": int, "number": (int, float), "boolean": bool, "array": list, "object": dict,
}  # fmt: skip


class _Text(Template):
    idpattern = r"[_a-z]\w*(?:\.[_a-z]\w*)?"


def dotted(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """With those that are inside another, as `params.repo`. A blank one is not there."""
    inner = {f"{a}.{b}": each for a, value in arguments.items() if isinstance(value, dict) for b, each in value.items()}
    return {name: value for name, value in {**arguments, **inner}.items() if value not in (None, "", [], {})}


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def names_in(mapping: object) -> list[str]:
    return [name for text in texts_in(mapping) for name in _Text(text).get_identifiers()]


def mapped(mapping: Any, values: Mapping[str, Any], schema: Mapping[str, Any]) -> Any:
    """A `$name` by itself keeps its type, and is left out if the call lacks it."""
    if isinstance(mapping, dict):
        kinds = schema.get("properties")
        made = {key: mapped(each, values, _part(kinds, key)) for key, each in mapping.items()}
        return {key: each for key, each in made.items() if each is not None}
    if isinstance(mapping, list):
        return [made for each in mapping if (made := mapped(each, values, _part(schema, "items"))) is not None]
    if not isinstance(mapping, str):
        return mapping
    names = _Text(mapping).get_identifiers()
    if names and mapping in (f"${names[0]}", f"${{{names[0]}}}"):
        return _typed(values.get(names[0]), schema)
    return _typed(_Text(mapping).safe_substitute({name: _written(values.get(name, "")) for name in names}), schema)


def by_name(values: Mapping[str, Any], kinds: Mapping[str, Any], required: tuple[str, ...]) -> dict[str, Any]:
    """Arguments of the same name, and what the call is about for the one that the tool still needs."""
    named = {name.rpartition(".")[2]: name for name in values}
    taken = {key: named[key] for key in kinds if key in named}
    subject = next((name for name in _SUBJECTS if name in values), None)
    wanted = [key for key in required or kinds if key not in taken]
    if subject and subject not in taken.values() and len(wanted) == 1:
        taken[wanted[0]] = subject
    return {key: _typed(values[name], _part(kinds, key)) for key, name in taken.items()}


def _part(schema: object, key: str) -> Mapping[str, Any]:
    return part if isinstance(schema, dict) and isinstance(part := schema.get(key), dict) else {}


def _typed(value: object, schema: Mapping[str, Any]) -> object:
    """A rule's file holds only text, so the tool's schema says what is a number."""
    options = schema.get("anyOf")
    options = options if isinstance(options, list) else [schema]
    kinds = list(texts_in([each.get("type") for each in options if isinstance(each, dict)]))
    if value is None or not kinds:
        return value
    if "string" in kinds:
        return value if any(isinstance(value, _TYPES.get(kind, ())) for kind in kinds) else _written(value)
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            read = json.loads(value.lower() if "boolean" in kinds else value)
            if any(isinstance(read, _TYPES.get(kind, ())) for kind in kinds):
                return read
    return [value] if "array" in kinds and not isinstance(value, list) else value


def _written(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_written, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
