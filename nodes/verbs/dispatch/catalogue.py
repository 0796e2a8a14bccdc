"""The commands that the owner has named. Their file lies outside her workspace, so she cannot add one."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from core.definitions import read_text
from core.errors import SettingsError
from core.settings import Settings, explain
from core.settings.values import Seconds
from tools.programs import Word

MAX_FILE_BYTES = 1_000_000


class NamedCommand(BaseModel, frozen=True, extra="forbid"):
    run: Annotated[list[Word], Field(min_length=1)]
    about: str = ""
    folder: Word = "~"
    timeout: Seconds = 60
    placeholders: list[Annotated[str, Field(pattern=r"^\w+$")]] = []
    env: dict[Annotated[str, Field(pattern=r"^\w+$")], Word] = {}

    @model_validator(mode="after")
    def _placeholders_are_arguments(self) -> Self:
        for mark in (f"{{{name}}}" for name in self.placeholders):
            if mark in self.run[0] or not any(mark in word for word in self.run):
                raise ValueError(f"{mark} should be in run, after the program")
        return self


def commands_file(settings: Settings) -> Path:
    return settings.penny_home / "commands.toml"


def named_commands(settings: Settings) -> dict[str, NamedCommand]:
    """By name, in lower case."""
    path = commands_file(settings)
    text = read_text(path, MAX_FILE_BYTES) if path.exists() else ""
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        where = str(error).replace("end of document", f"line {len(text.splitlines())}")
        raise SettingsError(f"{path} is not valid TOML: {where}. Mend that line.") from None
    commands = {}
    for name, table in tables.items():
        try:
            if not re.fullmatch(r"\w[\w.-]{0,59}", name) or name.lower() in commands:
                raise ValueError("its name should be one word, and differ from the others")
            commands[name.lower()] = NamedCommand.model_validate(table)
        except ValueError as error:
            raise SettingsError(f"{path}, line {_line(text, name)}, [{name[:60]}]: {_problem(error)}.") from None
    return commands


def _line(text: str, name: str) -> int:
    """Where a table starts, which the parser does not tell."""
    start = re.compile(rf"""[\s\["']*{re.escape(name)}["'\s]*[\].=]""")
    return next((number for number, line in enumerate(text.split("\n"), 1) if start.match(line)), 1)


def _problem(error: ValueError) -> str:
    """Without the value, which may be a key."""
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    if problem["type"] == "model_type" or problem["loc"][:1] == ("run",):
        return 'it needs a list of words under its name, such as run = ["ls", "-l"]'
    if problem["type"] == "extra_forbidden":
        return f"there is no key “{problem['loc'][0]}”, only {', '.join(NamedCommand.model_fields)}"
    return ": ".join([*map(str, problem["loc"][:1]), explain(problem["msg"])])
