"""The verbs' schemas as the model reads them. As JSON, they would take half of a small window."""

from collections.abc import Iterable, Mapping
from typing import Any

from nodes.verbs.verb import Verb

_Schema = Mapping[str, Any]


def signatures(verbs: Iterable[Verb[Any]]) -> str:
    schemas = {verb.name: verb.arguments.model_json_schema() for verb in verbs}
    return "\n".join(
        f"{name}({_fields(schema, schema.get('$defs', {}))}): {schema['description']}"
        for name, schema in schemas.items()
    )


def _fields(schema: _Schema, shared: _Schema) -> str:
    """Text, the commonest type, goes without saying."""
    return ", ".join(
        name + "?" * (name not in schema.get("required", ())) + (f": {kind}" if (kind := _type(field, shared)) else "")
        for name, field in schema.get("properties", {}).items()
    )


def _type(field: _Schema, shared: _Schema) -> str:
    if reference := field.get("$ref"):
        return _type(shared[reference.rpartition("/")[2]], shared)
    if "anyOf" in field:
        return "|".join(filter(None, (_type(option, shared) for option in field["anyOf"])))
    if "enum" in field:
        return "|".join(field["enum"])
    if "items" in field:
        return f"[{_type(field['items'], shared)}]"
    if "properties" in field:
        return f"{{{_fields(field, shared)}}}"
    return str(field.get("format") or {"integer": "int", "number": "number", "boolean": "bool"}.get(field["type"], ""))
