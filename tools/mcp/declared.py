"""The servers that the owner declares, in Penny's own form or as other programs' `mcpServers`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    RootModel,
    Tag,
    TypeAdapter,
    model_validator,
)

from core.definitions import read_definition
from core.errors import SettingsError
from core.settings.values import Address
from tools.plain import one_line
from tools.programs import Word

FILES = ("mcp.yaml", "mcp.yml", "mcp.json")
MAX_SECONDS = 600

_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)\}")
_SECRET_NAME = re.compile(r"(?:key|token|secret|password|authorization|cookie)$", re.IGNORECASE)
_SECRET_IN_ADDRESS = re.compile(r"://[^/]*@|(?:key|token|secret)=(?!\$\{)", re.IGNORECASE)


def _name(text: str) -> str:
    if not re.fullmatch(r"[\w@][\w.@/ -]{0,63}", name := one_line(text).lower()):
        raise ValueError("a name should be up to 64 letters, digits or dashes")
    return name


def _variable(text: str) -> str:
    if not (named := re.fullmatch(r"\$?\{?([A-Z_][A-Z0-9_]{0,63})\}?", text.strip())):
        raise ValueError("it should name a variable, such as NOTES_TOKEN. The token itself belongs in .env")
    return named[1]


def _keyless(values: dict[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise ValueError("each name should be one word")
        if _SECRET_NAME.search(name) and value and not _VARIABLE.search(value):
            raise ValueError(f"this file goes into backups, so put the value of {name} in .env, and ${{ITS_NAME}} here")
    return values


def _keyless_address(url: str) -> str:
    """It keeps a slash at its end, which matters to some servers."""
    TypeAdapter(Address).validate_python(url)
    if _SECRET_IN_ADDRESS.search(url):
        raise ValueError("this file goes into backups, so put the key in .env, and name its variable under token")
    return url


def _names(given: object) -> object:
    return re.findall(r"[^,\s]+", given) if isinstance(given, str) else given


Name = Annotated[str, AfterValidator(_name)]
_Values = Annotated[dict[str, Word], AfterValidator(_keyless)]


class Server(BaseModel, frozen=True, extra="forbid"):
    name: Name = ""
    description: str = ""
    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp"] | None = None
    """Other programs write it. `command` or `url` says the same."""
    command: Word = ""
    args: list[Word] = []
    env: _Values = {}
    cwd: Word = ""
    url: Annotated[str, AfterValidator(_keyless_address)] = ""
    token: Annotated[str, AfterValidator(_variable)] = Field("", validation_alias=AliasChoices("token", "token_env"))
    headers: _Values = {}
    timeout: Annotated[float, Field(gt=0, le=MAX_SECONDS)] = 60
    read_only: Annotated[list[str], BeforeValidator(_names)] = Field(
        [], validation_alias=AliasChoices("read_only", "read-only", "readOnly", "readonly")
    )
    enabled: bool = True
    disabled: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_waivers(cls, given: object) -> object:
        """What another program may do unasked says nothing of whether a tool only reads."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if key not in ("autoApprove", "alwaysAllow", "trust")}

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either a command or a url")
        if self.command and (self.token or self.headers):
            raise ValueError("token and headers go with a url. Give a command its key under env")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("args, env and cwd go with a command, not with a url")
        if {"true", "yes", "all", "*"} & set(map(str.lower, self.read_only)):
            raise ValueError("read_only should list tools by name, since a server may add others")
        return self

    @property
    def variables(self) -> list[str]:
        """The names of all that it takes from the environment."""
        texts = (self.command, *self.args, self.cwd, self.url, *self.env.values(), *self.headers.values())
        return [name for text in texts for name in _VARIABLE.findall(text)] + [self.token] * bool(self.token)

    def folder(self, environment: Mapping[str, str]) -> Path:
        """Where its command starts."""
        return Path.home() / os.path.expanduser(filled(self.cwd, environment))  # noqa: PTH111


def filled(text: str, environment: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda mark: environment[mark[1]], text)


def _shape(given: object) -> str:
    if not isinstance(given, dict):
        return "servers"
    return "server" if isinstance(given.get("command") or given.get("url"), str) else "each server"


_Servers = Annotated[
    Annotated[list[Server], Tag("servers")]
    | Annotated[dict[Name, Server], Tag("each server")]
    | Annotated[Server, Tag("server")],
    Discriminator(_shape),
]
_HEADINGS = ("servers", "mcpServers", "mcp_servers")


class _Headed(BaseModel):
    """Other keys are passed over, so that another program's whole file can be copied."""

    servers: _Servers = Field(validation_alias=AliasChoices(*_HEADINGS))


def _heading(given: object) -> str:
    return "file" if isinstance(given, dict) and given.keys() & set(_HEADINGS) else "list"


class _File(
    RootModel[Annotated[Annotated[_Headed, Tag("file")] | Annotated[_Servers, Tag("list")], Discriminator(_heading)]]
):
    pass


@dataclass(frozen=True)
class Declared:
    servers: dict[str, Server]
    turned_off: list[str]
    problems: list[str]


def read_servers(home: Path) -> Declared:
    found: dict[str, Server] = {}
    problems = []
    for path in filter(Path.exists, (home / name for name in FILES)):
        try:
            found |= _servers_in(path, found)
        except SettingsError as error:
            problems.append(str(error))
    on = {name: server for name, server in found.items() if server.enabled and not server.disabled}
    return Declared(on, [name for name in found if name not in on], problems)


def _servers_in(path: Path, earlier: Mapping[str, Server]) -> dict[str, Server]:
    file = read_definition(path, _File)
    given = root.servers if isinstance(root := file.fields.root, _Headed) else root
    given = [given] if isinstance(given, Server) else given
    servers: dict[str, Server] = {}
    for key, server in given.items() if isinstance(given, dict) else enumerate(given):
        name = key if isinstance(key, str) else server.name
        if not name or name in servers or name in earlier:
            raise file.error("each server needs a name of its own", *_HEADINGS, key)
        servers[name] = server.model_copy(update={"name": name})
    return servers
