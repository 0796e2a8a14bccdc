"""What dispatch is called with."""

import re
import shlex
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator
from pydantic.json_schema import SkipJsonSchema

from nodes.verbs.verb import Arguments, at_most, without_blanks

Kind = Literal["github.issue", "github.pr", "git.commit", "git.push", "mail.draft", "command"]

_MAX_ITEMS = 200
_SPELLINGS: dict[Kind, str] = {
    "github.issue": r"(?:(?:github|gh)\.)?(?:(?:create|open)\.)?issues?(?:\.(?:create|open|new))?",
    "github.pr": r"(?:(?:github|gh)\.)?(?:(?:create|open)\.)?(?:pr|pull\.request)(?:\.(?:create|open|new))?",
    "git.commit": r"(?:git\.)?commit",
    "git.push": r"(?:git\.)?push",
    "mail.draft": r"(?:e?mail\.)?draft(?:\.(?:e?mail|create|save))?",
    "command": r"(?:run\.)?command(?:\.run)?|run",
}
_SYNONYMS = {
    "repository": "repo", "path": "repo", "cwd": "repo", "head": "branch", "paths": "files", "label": "labels",
    "text": "body", "description": "body", "command": "name", "arguments": "args",
}  # fmt: skip


def _few(items: tuple[str, ...]) -> tuple[str, ...]:
    if len(items) > _MAX_ITEMS:
        raise ValueError(f"it should have at most {_MAX_ITEMS} items")
    return tuple(filter(None, items))


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) and len(value) < 2000 else _listed(value)


Line = Annotated[str, at_most(1000)]
Text = Annotated[str, at_most(20_000)]
Lines = Annotated[tuple[Line, ...], AfterValidator(_few), BeforeValidator(_listed)]


class Params(Arguments, frozen=True):
    repo: Line = ""
    title: Line = ""
    body: Text = ""
    labels: Lines = ()
    branch: Line = ""
    base: Line = ""
    message: Text = ""
    files: Lines = ()
    remote: Line = ""
    to: Lines = ()
    cc: Lines = ()
    subject: Line = ""
    name: Line = ""
    args: Annotated[Lines, BeforeValidator(_split)] = ()
    draft: SkipJsonSchema[bool] = False
    """Whether a pull request is opened as a draft."""
    about: SkipJsonSchema[Text] = ""
    """What a mail should say, where the model is to write it."""

    @model_validator(mode="before")
    @classmethod
    def _by_their_names(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        filled = without_blanks(given)
        named = {_SYNONYMS.get(name, name): value for name, value in filled.items()}
        if len(named) < len(filled):
            raise ValueError("it gives one argument under two names")
        return named


class DispatchArguments(Arguments, frozen=True):
    """Act, or run a command by name."""

    action: Kind
    params: Params = Params()

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: object) -> object:
        """`confirm` is dropped, since nothing waives the approval. An unknown action is taken for a command's name."""
        if not isinstance(given, dict):
            return given
        given = {name: value for name, value in given.items() if name != "confirm"}
        action, params = given.get("action"), given.get("params") or {}
        if not (isinstance(action, str) and action.strip() and isinstance(params, dict)):
            return given
        dotted = ".".join(re.findall(r"[^\W_]+", action[:100].lower()))
        if kind := next((kind for kind, spelling in _SPELLINGS.items() if re.fullmatch(spelling, dotted)), None):
            return given | {"action": kind}
        return given | {"action": "command", "params": params | {"name": action}}
