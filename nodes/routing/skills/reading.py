"""Reads the skills, and refuses one that could never do anything."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from core.definitions import MAX_FILES, Definition, read_definition, read_text
from core.errors import SettingsError
from core.text import shorten
from nodes.routing.choosing import DEFAULT_PRIORITY, Match, Priority
from nodes.routing.skills.presets import fault, flattened
from nodes.verbs.verb import Verb

Verbs = Mapping[str, Verb[Any]]

FILE = "SKILL.md"
ANY_CASE = "[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"
MAX_INSTRUCTION_CHARS = 50_000

_DECLARED_VERB = re.compile(r"^\s*(?:verb|mypensieve_exposes_via)\W+(\w+)", re.MULTILINE)
_COMMENT = re.compile(r"^<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)


class Front(BaseModel, frozen=True, str_strip_whitespace=True):
    """Other agents' keys are passed over."""

    description: str = ""
    verb: str = ""
    priority: Priority | None = None
    match: Match | None = None
    defaults: dict[str, object] = {}
    mypensieve_exposes_via: str = ""
    mypensieve_priority: Priority | None = None
    mypensieve_match: Match | None = None


@dataclass(frozen=True)
class Skill:
    name: str
    """Its folder's."""
    description: str
    verb: str
    priority: int
    match: Match | None
    presets: Mapping[str, object]
    """By the arguments' dotted names."""
    instructions: str

    @property
    def about(self) -> str:
        presets = ", ".join(f"{name} to {shorten(str(value), 80)}" for name, value in self.presets.items())
        terms = [self.verb + f" where {self.match}" * bool(self.match), f"priority {self.priority}"]
        terms += [f"presets {presets}"] * bool(presets)
        return f"{'; '.join(terms)}. {shorten(' '.join(self.description.split()), 200)}".strip()


@dataclass(frozen=True)
class Skipped:
    why: str
    verb: str | None = None
    """The one that it seems to be meant for."""


def read_skills(home: Path, verbs: Verbs) -> tuple[list[Skill], list[Skipped]]:
    """In the order in which they get a call."""
    entries = sorted(path for path in (home / "skills").glob("*") if not path.name.startswith("."))
    folders = [path for path in entries if path.is_dir()]
    skills, skipped = [], []
    for folder in folders[:MAX_FILES]:
        try:
            skills.append(read_skill(folder, verbs))
        except SettingsError as error:
            skipped.append(Skipped(str(error), _meant_for(folder, verbs)))
    if len(folders) > MAX_FILES:
        skipped.append(Skipped(f"{home / 'skills'} holds over {MAX_FILES} folders. The rest were not read."))
    loose = [path for path in entries if path.suffix.lower() == ".md" and path.stem != "README" and path.is_file()]
    skipped += [Skipped(f"{path} needs a folder of its own, as skills/NAME/{FILE}.") for path in loose]
    return sorted(skills, key=lambda each: (each.verb, each.priority, each.match is None, each.name)), skipped


def file_in(folder: Path) -> Path:
    if not (path := min(folder.glob(ANY_CASE), default=None)):
        raise SettingsError(f"{folder} holds no {FILE}.")
    return path


def read_skill(folder: Path, verbs: Verbs) -> Skill:
    read = read_definition(file_in(folder), Front)
    front, key = read.fields, partial(_key, read.fields)
    named = front.verb or front.mypensieve_exposes_via
    if not (verb := verbs.get(named.lower())):
        what = f"there is no verb “{shorten(named, 40)}”" if named else "“verb” is missing from the front matter"
        raise read.error(f"{what}. Give one of {', '.join(verbs)}", key("verb", "mypensieve_exposes_via"))
    match = front.match or front.mypensieve_match
    if match and (found := match.fault(verb.arguments)):
        raise read.error(found[0], key("match", "mypensieve_match"), found[1])
    presets, instructions = _presets(read, verb), _COMMENT.sub("", read.body).strip()
    if not instructions and not presets:
        raise read.error("it would do nothing. Write instructions below the front matter, or give “defaults”")
    if len(instructions) > MAX_INSTRUCTION_CHARS:
        raise read.error(f"the instructions have over {MAX_INSTRUCTION_CHARS:,} characters. Shorten them")
    priority = next(each for each in (front.priority, front.mypensieve_priority, DEFAULT_PRIORITY) if each is not None)
    return Skill(folder.name, front.description, verb.name, priority, match, presets, instructions)


def _key(front: Front, ours: str, theirs: str) -> str:
    return ours if getattr(front, ours) else theirs


def _presets(read: Definition[Front], verb: Verb[Any]) -> dict[str, object]:
    presets = {}
    for keys, value in flattened(read.fields.defaults):
        if why := fault(verb.arguments, name := ".".join(keys), value):
            raise read.error(why, "defaults", *keys)
        presets[name] = value
    return presets


def _meant_for(folder: Path, verbs: Verbs) -> str | None:
    try:
        declared = _DECLARED_VERB.search(read_text(file_in(folder)))
    except SettingsError:
        return None
    return next(iter(get_close_matches(declared[1][:40].lower(), verbs, n=1)), None) if declared else None
