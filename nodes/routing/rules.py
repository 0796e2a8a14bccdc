"""The owner's rules in `rules/`, which send a verb's calls to an MCP server or to a skill."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, JsonValue

from core.definitions import Definition, read_folder
from core.errors import SettingsError
from core.text import shorten
from nodes.routing.choosing import DEFAULT_PRIORITY, Match, Priority, choices_of, fields_of, folded
from nodes.routing.fitting import names_in
from nodes.verbs.verb import Verb
from tools.mcp.declared import Declared, Name

FOLDER = "rules"
BUILT_IN = "built-in"
LAST = 1_000_001
"""A file's default comes after every rule and skill."""

_Kind = Annotated[Literal["mcp", "skill"], BeforeValidator(folded)]
_Verbs = Mapping[str, Verb[Any]]
_OWN_VALUE = re.compile(r"\w[\w.:/ -]{0,59}")


class _Entry(BaseModel, frozen=True, extra="forbid"):
    name: Annotated[str, Field(max_length=100)] = ""
    description: str = ""
    target: Name
    target_type: _Kind | None = None
    match: Match | None = None
    priority: Priority = DEFAULT_PRIORITY
    enabled: bool = True
    tool: Annotated[str, Field(max_length=200)] = ""
    arguments: dict[str, JsonValue] | None = Field(None, validation_alias=AliasChoices("arguments", "args"))


class _File(BaseModel, frozen=True, extra="forbid"):
    verb: Annotated[str, BeforeValidator(folded)] = ""
    description: str = ""
    default_target: Name = ""
    default_target_type: _Kind | None = None
    default_tool: Annotated[str, Field(max_length=200)] = ""
    rules: Annotated[list[_Entry], Field(max_length=200)] = []


@dataclass(frozen=True)
class Rule:
    verb: str
    name: str
    kind: Literal["mcp", "skill", "built-in"]
    target: str
    match: Match | None
    priority: int
    tool: str
    arguments: dict[str, Any] | None
    own: tuple[str, ...]
    """The values in its match that the verb itself does not know."""
    fault: "Fault"


@dataclass(frozen=True)
class Fault:
    """Words a problem of one rule, with its line."""

    file: Definition[_File]
    index: int | None

    def at(self, why: str, *keys: str) -> SettingsError:
        if self.index is None:
            return self.file.error(why, f"default_{keys[0]}")
        return self.file.error(why, "rules", self.index, *keys)


@dataclass(frozen=True)
class Rules:
    rules: list[Rule]
    problems: list[tuple[str | None, str]]
    """Each with the verb that it concerns, where that can be told."""


def read_rules(home: Path, verbs: _Verbs, declared: Declared) -> Rules:
    read = Rules([], [])
    for pattern in ("*.yaml", "*.yml"):
        folder = read_folder(home / FOLDER, pattern, _File)
        for problem in folder.problems:
            named = (verb for verb in verbs if problem.startswith(f"{home / FOLDER / verb}."))
            read.problems.append((next(named, None), problem))
        for file in folder.definitions:
            if (verb := file.fields.verb or file.path.stem.lower()) not in verbs:
                read.problems.append((None, str(file.error(f"verb should be one of {', '.join(verbs)}", "verb"))))
                continue
            for entry, fault in _entries(file):
                try:
                    read.rules.extend(_rule(verbs[verb], entry, fault, declared))
                except SettingsError as error:
                    read.problems.append((verb, str(error)))
    return read


def _entries(file: Definition[_File]) -> Iterator[tuple[_Entry, Fault]]:
    given = file.fields
    yield from ((entry, Fault(file, index)) for index, entry in enumerate(given.rules) if entry.enabled)
    if given.default_target:
        default = _Entry(target=given.default_target, target_type=given.default_target_type, tool=given.default_tool)
        yield default.model_copy(update={"name": "default", "priority": LAST}), Fault(file, None)


def _rule(verb: Verb[Any], entry: _Entry, fault: Fault, declared: Declared) -> Iterator[Rule]:
    """None, where its server is turned off."""
    is_server = entry.target in declared.servers or entry.target in declared.turned_off or entry.tool
    kind = entry.target_type or ("mcp" if is_server else "skill")
    if kind == "mcp" and entry.target in declared.turned_off:
        return
    if kind == "mcp" and entry.target not in declared.servers:
        cure = (
            f"Its file was skipped: {declared.problems[0].rstrip('.')}" if declared.problems else "Add it to mcp.yaml"
        )
        raise fault.at(f"there is no server “{entry.target}”. {cure}", "target")
    own = _own_values(verb, entry.match, fault, to_server=kind == "mcp") if entry.match else ()
    _check_mapping(verb, entry.arguments or {}, fault, has_any_params=bool(own) and verb.name == "dispatch")
    yield Rule(
        verb.name,
        entry.name or entry.target,
        "built-in" if kind == "skill" and entry.target == BUILT_IN else kind,
        entry.target,
        entry.match,
        entry.priority,
        entry.tool,
        entry.arguments,
        own,
        fault,
    )


def _own_values(verb: Verb[Any], match: Match, fault: Fault, *, to_server: bool) -> tuple[str, ...]:
    if not (found := match.fault(verb.arguments)):
        return ()
    why, key = found
    if key == "value" and to_server and (field := verb.arguments.model_fields.get(match.field)):
        own = tuple(value for value in map(folded, match.value) if value not in choices_of(field))
        if all(map(_OWN_VALUE.fullmatch, own)):
            return own
        why = "a value of your own should be up to 60 letters, digits, dots or dashes"
    raise fault.at(why, "match", key)


def _check_mapping(verb: Verb[Any], mapping: dict[str, Any], fault: Fault, *, has_any_params: bool) -> None:
    known = [name for name, _ in fields_of(verb.arguments)]
    for key, value in mapping.items():
        if value == {} or (isinstance(value, str) and any(f"{{{name}}}" in value.replace("${", "") for name in known)):
            raise fault.at(f"write an argument of the verb with a dollar, as ${known[0]}", "arguments", key)
        for name in names_in(value):
            is_free = has_any_params and name.startswith("params.")
            if not (is_free or name in known or name in verb.arguments.model_fields):
                why = f"this verb has no argument “{shorten(name, 60)}”. It has {', '.join(known)}"
                raise fault.at(why, "arguments", key)
