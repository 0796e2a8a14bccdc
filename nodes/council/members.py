"""Who sits on the council: three built-in members, and the owner's files in `council/`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from core.definitions import Definition, read_folder, written
from core.errors import InputError, SettingsError
from core.settings import explain
from core.text import shorten
from nodes.prompts import fill

MAX_MEMBERS = 8
MAX_BRIEF_CHARS = 1000
RESEARCHER = "researcher"
BUILT_IN = {RESEARCHER: "Researcher", "critic": "Critic", "devils-advocate": "Devil's Advocate"}

_NAME = re.compile(r"[^\W_](?:[^\W_]|-){0,39}")
_FILES = "*.[mM][dD]"
_OTHER_ROLES = ("penny", "chat", "history", "thinking", "model", "vision", "embedding")


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
        raise ValueError("it should be an address like http://127.0.0.1:11434")
    if "@" in parts.netloc or parts.query:
        raise ValueError("it must hold no password or key, since this file goes into backups")
    return url.rstrip("/")


class Placement(BaseModel, extra="forbid", frozen=True):
    """A member's front matter."""

    model: Annotated[str, Field(max_length=200)] | None = None
    url: Annotated[str, Field(max_length=2000), AfterValidator(_address)] | None = None


class Member(Placement, frozen=True):
    name: str
    brief: str

    @property
    def title(self) -> str:
        return BUILT_IN.get(self.name) or self.name.replace("-", " ").title()


@dataclass(frozen=True)
class Roster:
    members: list[Member]
    """In the order in which they speak."""
    files: dict[str, Path]
    problems: list[str]


def roster(home: Path) -> Roster:
    folder = read_folder(home / "council", _FILES, Placement)
    members = {name: Member(name=name, brief=fill(f"council_{name}")) for name in BUILT_IN}
    files: dict[str, Path] = {}
    problems = list(folder.problems)
    for definition in folder.definitions:
        try:
            member = _member(definition, members, files)
        except SettingsError as error:
            problems.append(str(error))
        else:
            members[member.name], files[member.name] = member, definition.path
    return Roster(list(members.values()), files, problems)


def _member(definition: Definition[Placement], seated: dict[str, Member], files: dict[str, Path]) -> Member:
    try:
        name = member_name(definition.path.stem)
    except InputError as error:
        raise SettingsError(f"{definition.path}: {error}") from None
    if name in files:
        raise SettingsError(f"{definition.path}: {files[name].name} has the same name. Rename one of them.")
    if why := _unfit(name, definition.body, len(seated)):
        raise definition.error(why)
    return Member(name=name, brief=definition.body or seated[name].brief, **dict(definition.fields))


def _unfit(name: str, brief: str, others: int) -> str | None:
    if len(brief) > MAX_BRIEF_CHARS:
        return f"the brief has {len(brief):,} characters, and can have {MAX_BRIEF_CHARS:,}. Shorten it"
    if name in BUILT_IN:
        return None
    if not brief:
        return "the brief is missing. Say in a sentence what this member looks out for"
    return f"a council has at most {MAX_MEMBERS} members. Remove one" if others >= MAX_MEMBERS else None


def member_name(typed: str) -> str:
    """The name as it is filed: "Devil's Advocate" is devils-advocate."""
    name = _filed(typed)
    if not _NAME.fullmatch(name):
        raise InputError(f"“{shorten(typed, 50)}” cannot be a member's name. Use up to 40 letters, digits and hyphens.")
    if name in _OTHER_ROLES:
        raise InputError(f"“{name}” is one of Penny's own roles. Choose another name.")
    return name


def _filed(typed: str) -> str:
    return re.sub(r"[\s_]+", "-", re.sub("['’]", "", typed.strip().lower()))


def file_of(home: Path, name: str) -> Path | None:
    """Even a broken one."""
    return next((path for path in sorted((home / "council").glob(_FILES)) if _filed(path.stem) == name), None)


def add_member(home: Path, name: str, brief: str, model: str | None, url: str | None) -> Path:
    try:
        placement = Placement(model=model or None, url=url or None)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"That {problem['loc'][0]} cannot be used: {explain(problem['msg'])}.") from None
    if why := _unfit(name, brief := brief.strip(), len(roster(home).members)):
        raise InputError(f"{why[0].upper()}{why[1:]}.")
    if not (fields := placement.model_dump(exclude_none=True)) and not brief:
        raise InputError(f"The {BUILT_IN[name]} sits already. To change it, give --brief, --model or --url.")
    path = home / "council" / f"{name}.md"
    text = written(fields, brief) if fields else f"---\n---\n\n{brief}\n"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}.") from None
    return path
