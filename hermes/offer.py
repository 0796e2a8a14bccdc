"""The three tools. Hermes asks for them before any connection, so they are declared here as well as in Penny."""

from dataclasses import dataclass
from typing import Any

from .recall import MAX_QUERY_CHARACTERS
from .wire import PluginError

Schema = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    name: str
    scope: str
    description: str
    properties: dict[str, Schema]
    required: tuple[str, ...] = ()

    @property
    def writes(self) -> bool:
        return self.scope.endswith(":write")

    @property
    def schema(self) -> Schema:
        parameters = {"type": "object", "properties": self.properties, "required": list(self.required)}
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def checked(self, arguments: object) -> dict[str, Any]:
        """The declared arguments alone. A fault is explained here, since Penny's own words for it are not passed on."""
        given = arguments if isinstance(arguments, dict) else {}
        kept = {
            name: given.get(name) for name in self.properties if name in self.required or given.get(name) is not None
        }
        for name, value in kept.items():
            if not _fits(value, self.properties[name]):
                raise PluginError(f"`{name}` must be {_described(self.properties[name])}. Nothing was sent.")
        return kept


def _fits(value: object, schema: Schema) -> bool:
    match schema["type"], value:
        case "string", str(text):
            return bool(text.strip()) and len(text) <= schema["maxLength"]
        case "array", list(items):
            counted = schema["minItems"] <= len(items) <= schema["maxItems"]
            return counted and all(_fits(item, schema["items"]) for item in items)
        case ("integer", int(number)) | ("number", int(number) | float(number)):
            return not isinstance(number, bool) and bool(schema["minimum"] <= number <= schema["maximum"])
    return False


def _described(schema: Schema) -> str:
    match schema["type"]:
        case "string":
            return f"text of 1 to {schema['maxLength']:,} characters"
        case "array":
            count = " to ".join(map(str, sorted({schema["minItems"], schema["maxItems"]})))
            return f"a list of {count} items, each {_described(schema['items'])}"
    return f"a {'whole ' * (schema['type'] == 'integer')}number from {schema['minimum']} to {schema['maximum']}"


def _text(longest: int) -> Schema:
    return {"type": "string", "maxLength": longest}


def _texts(fewest: int, most: int, longest: int) -> Schema:
    return {"type": "array", "minItems": fewest, "maxItems": most, "items": _text(longest)}


PROFILE = Tool(
    "penny_profile", "profile:read", "Read the user's core memory in Penny: name, place, standing facts and likes.", {}
)
SEARCH = Tool(
    "penny_search",
    "notes:read",
    "Search the user's notes, facts and decisions in Penny. Use it when the current question depends on their past.",
    {
        "query": _text(MAX_QUERY_CHARACTERS) | {"description": "A question, or some words."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 25, "description": "The most results. Default: 8."},
    },
    required=("query",),
)
REMEMBER = Tool(
    "penny_remember",
    "notes:write",
    "Save one note in Penny: a lasting fact, preference or decision. Never a transcript, a file or a secret.",
    {
        "content": _text(8_000) | {"description": "The note, written so that it makes sense alone."},
        "tags": _texts(0, 20, 64) | {"description": "A few short topics."},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1, "description": "1 if the user said so plainly."},
        "questions": _texts(3, 3, 500) | {"description": "Three different questions that the note answers."},
    },
    required=("content", "questions"),
)
TOOLS = {tool.name: tool for tool in (PROFILE, SEARCH, REMEMBER)}
