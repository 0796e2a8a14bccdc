"""Files in which the owner defines something by hand: YAML, or Markdown with front matter.

They are read whenever they are needed, so a change counts at once. A broken one is named with its line.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from core.encoding import encoding_of
from core.errors import SettingsError
from core.settings import explain
from core.text import shorten

log = logging.getLogger(__name__)

M = TypeVar("M", bound=BaseModel)

MAX_FILE_BYTES = 200_000
MAX_FILES = 500
_FENCE = re.compile(r"^---[ \t]*$\n?", re.MULTILINE)
_NOTHING = ("", "~", "null")


class DefinitionError(SettingsError):
    def __init__(self, path: Path, line: int, why: str) -> None:
        super().__init__(f"{path}, line {line}: {why}.")


@dataclass(frozen=True)
class Definition(Generic[M]):
    path: Path
    fields: M
    body: str
    """The Markdown after the front matter."""
    body_line: int
    _tree: yaml.Node | None = field(repr=False)

    def error(self, why: str, *keys: str | int) -> DefinitionError:
        """For a fault that the schema cannot see. `keys` lead to the value; with none, the body is meant."""
        return DefinitionError(self.path, _line(self._tree, keys) if keys else self.body_line, why)


@dataclass(frozen=True)
class Folder(Generic[M]):
    definitions: list[Definition[M]]
    problems: list[str]
    """One sentence for each file that was skipped."""


def read_folder(folder: Path, pattern: str, schema: type[M]) -> Folder[M]:
    """Hidden files, which editors leave behind, do not count."""
    paths = sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))
    read = [_current(path, schema) for path in paths[:MAX_FILES]]
    problems = [str(each) for each in read if isinstance(each, SettingsError)]
    if len(paths) > MAX_FILES:
        problems.append(f"{folder} holds over {MAX_FILES} of them. The rest were skipped.")
    return Folder([each for each in read if isinstance(each, Definition)], problems)


def read_definition(path: Path, schema: type[M]) -> Definition[M]:
    if isinstance(read := _current(path, schema), SettingsError):
        raise read.with_traceback(None)
    return read


def written(fields: dict[str, Any], body: str) -> str:
    """A Markdown file that reads back as these."""
    front = f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)}---\n\n" if fields else ""
    return f"{front}{body.strip()}\n"


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """As editors really save it, with plain line ends."""
    try:
        if path.exists() and not path.is_file():
            raise SettingsError(f"{path} is not a file.")
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > max_bytes:
        raise SettingsError(f"{path} is over {max_bytes:,} bytes. Shorten it.")
    text = re.sub(r"\r+\n|\r", "\n", raw.decode(encoding_of(raw), errors="replace"))
    if "\0" in text:
        raise DefinitionError(path, text.count("\n", 0, text.index("\0")) + 1, "this is no text. Save it as UTF-8")
    return text


def _current(path: Path, schema: type[M]) -> Definition[M] | SettingsError:
    try:
        return _parsed(path, read_text(path), schema)
    except SettingsError as error:
        return error


@lru_cache(maxsize=2 * MAX_FILES)
def _parsed(path: Path, text: str, schema: type[M]) -> Definition[M] | SettingsError:
    """Cached, so that a fault is logged once."""
    try:
        return _parse(path, text, schema)
    except SettingsError as error:
        log.warning("Skipped %s", error)
        return error


def _parse(path: Path, text: str, schema: type[M]) -> Definition[M]:
    front, body = _split(path, text) if path.suffix.lower() == ".md" else (text, "")
    front = re.sub(r"^[\t \xa0]+", lambda indent: indent[0].replace("\xa0", " ").expandtabs(2), front, flags=re.M)
    try:
        tree = yaml.compose(front.replace(":\xa0", ": "), yaml.BaseLoader)
        given = _value(path, tree, set()) if tree else None
    except yaml.MarkedYAMLError as error:
        unclosed = error.problem_mark is None or error.problem_mark.index >= len(front.rstrip())
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        why = f"this is not valid YAML ({error.problem}). Put a value in quotes if it holds a colon or a bracket"
        raise DefinitionError(path, mark.line + 1 if mark else 1, why) from None
    except (yaml.YAMLError, RecursionError) as error:
        line = front.count("\n", 0, getattr(error, "position", 0)) + 1
        raise DefinitionError(path, line, "this is not valid YAML") from None
    try:
        fields = schema.model_validate({} if given is None else given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise DefinitionError(path, _line(tree, problem["loc"]), _why(problem)) from None
    return Definition(path, fields, body.strip(), text[: len(text) - len(body.lstrip())].count("\n") + 1, tree)


def _split(path: Path, text: str) -> tuple[str, str]:
    """The front matter, on the lines that it has in the file, and the body."""
    before, *parts = _FENCE.split(text, maxsplit=2)
    if not parts or before.strip():
        return "", text
    start = before.count("\n") + 1
    if len(parts) == 1:
        raise DefinitionError(path, start, "the front matter is never closed. End it with a line of ---")
    return "\n" * start + parts[0], parts[1]


def _value(path: Path, node: yaml.Node, seen: set[int]) -> object:
    """Every scalar stays text, for the schema to convert: YAML itself would read the name `no` as false."""
    if id(node) in seen:
        raise DefinitionError(path, node.start_mark.line + 1, "an alias repeats this. Write it out each time")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_value(path, each, seen) for each in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.value in _NOTHING and not getattr(node, "style", None) else node.value
    values: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in values:
            raise DefinitionError(path, key.start_mark.line + 1, "each key should be one word, and stand once")
        values[key.value] = _value(path, value, seen)
    return {key: value for key, value in values.items() if value is not None}


def _line(node: yaml.Node | None, keys: Sequence[str | int]) -> int:
    """Of the value that `keys` lead to, or of the nearest that is there."""
    line = node.start_mark.line if node else 0
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            node = node.value[key]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode) and (pairs := [each for each in node.value if each[0].value == key]):
            line, node = pairs[0][0].start_mark.line, pairs[0][1]
    return line + 1


def _why(problem: Any) -> str:
    """Without the value, which may be a key."""
    name = shorten(next((key for key in reversed(problem["loc"]) if isinstance(key, str)), ""), 60)
    match problem["type"]:
        case "missing":
            return f"“{name}” is missing"
        case "extra_forbidden":
            return f"there is no key “{name}”"
        case "model_type" | "dict_type":
            return f"{name or 'it'} should hold keys with values, such as name: value"
    return f"{name}: {explain(problem['msg'])}".removeprefix(": ")
