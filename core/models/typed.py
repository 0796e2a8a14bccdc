"""Typed output: the schema that a server is given, and the repair of what comes back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.models.output import collapse

T = TypeVar("T", bound=BaseModel)

_OBJECTS_TRIED = 50
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.){0,5000}+")|,(?=\s{0,50}[}\]])')


def response_format(schema: type[BaseModel]) -> dict[str, Any]:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", schema.__name__)[:64]
    described = {"name": name, "strict": True, "schema": _strict(schema.model_json_schema())}
    return {"type": "json_schema", "json_schema": described}


def instruction(schema: type[BaseModel]) -> str:
    """For a server that does not enforce the schema."""
    described = json.dumps(_strict(schema.model_json_schema()), separators=(",", ":"), ensure_ascii=False)
    return f"\n\nReply with nothing but one JSON object that follows this schema:\n{described}"


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's strict mode wants every field required, no others allowed, no defaults, and references bare."""
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    node = {word: value for word, value in node.items() if word not in ("default", "title", "discriminator")}
    for word in node.keys() & {"properties", "$defs"}:
        node[word] = {name: _strict(part) for name, part in node[word].items()}
    for word in node.keys() & {"anyOf", "oneOf"}:
        node["anyOf"] = [_strict(part) for part in node.pop(word)]
    if "items" in node:
        node["items"] = _strict(node["items"])
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    return node


def parse(text: str, schema: type[T]) -> T | None:
    """The first object in `text` that fits, whatever fences, prose or tool call stand around it."""
    fields = schema.model_json_schema().get("properties", {}).keys()
    for found in _objects(text):
        # Where every field has a default, any object at all would pass.
        if found.keys() & fields and not any(map(collapse, _strings(found))):
            with suppress(ValidationError):
                return schema.model_validate_json(json.dumps(found))
    return None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    for brace in islice(re.finditer(r"\{", text), _OBJECTS_TRIED):
        # From the brace on, since a stray quote before it would turn its strings inside out.
        mended = _TRAILING_COMMA.sub(lambda match: match[1] or "", text[brace.start() :])
        try:
            found, _ = decoder.raw_decode(mended)
        except (ValueError, RecursionError):
            continue
        if isinstance(arguments := found.get("arguments"), str):
            yield from _objects(arguments)
        yield found


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
