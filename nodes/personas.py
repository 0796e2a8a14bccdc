"""Her name and voice, from the owner's files. Guards and the claim check are code, and never read them."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, StringConstraints

from core.definitions import read_definition, read_text, written
from core.errors import InputError, SettingsError, StorageError, TooLargeError
from core.models import count_tokens
from core.text import shorten
from nodes.prompts import fill

if TYPE_CHECKING:  # The command line uses this module, and should not wait for all that Services imports.
    from nodes.services import Services

DEFAULT = "default"
MAX_VOICE_TOKENS = 600
"""With the history's quarter and a long reply, this still leaves a third of a 4,096-token window for evidence."""
MAX_NAME_CHARS = 60

_NAME = re.compile(rf"[^\W_][\w-]{{0,{MAX_NAME_CHARS - 1}}}")


class Front(BaseModel, frozen=True, extra="allow", str_strip_whitespace=True):
    name: Annotated[str, StringConstraints(max_length=MAX_NAME_CHARS)] = "Penny"
    """What she calls herself."""
    description: str = ""


@dataclass(frozen=True)
class Persona:
    name: str
    front: Front
    voice: str
    path: Path | None = None

    @property
    def prompt(self) -> str:
        voice = fill("persona_voice", voice=self.voice) if self.path else self.voice
        return fill("persona", name=" ".join(self.front.name.split()) or "Penny", voice=voice)

    @property
    def about(self) -> str:
        ignored = ", ".join(self.front.model_extra or ())
        about = shorten(" ".join((self.front.description or self.voice).split()), 100)
        return about + f" (Keys that do nothing: {shorten(ignored, 80)})" * bool(ignored)


class Personas:
    """The folder is the whole state, so that it makes no difference whether she is running."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "personas"
        self._choice = self.folder / "active"

    def active_name(self) -> str:
        return _key(read_text(self._choice)) or DEFAULT if self._choice.exists() else DEFAULT

    def active(self) -> tuple[Persona, str | None]:
        """The one in use, and why that is not the one that was chosen."""
        try:
            name = self.active_name()
            if name == DEFAULT or name in self._paths():
                return self.get(name), None
            why = f"{self.folder / shorten(name, MAX_NAME_CHARS)}.md is gone."
        except SettingsError as error:
            why = str(error)
        return (
            _built_in(),
            f"I'm using my default persona, since yours cannot be read. {why} /persona lists them.",
        )

    def get(self, name: str) -> Persona:
        return _built_in() if _key(name) == DEFAULT else _read(self._path(name))

    def all(self) -> tuple[list[Persona], list[str]]:
        """With a sentence for each file that was skipped."""
        found, problems = [_built_in()], []
        for name, path in self._paths().items():
            try:
                if name == DEFAULT:
                    raise SettingsError(f"{path}: “{DEFAULT}” is built in. Give the file another name.")
                found.append(_read(path))
            except SettingsError as error:
                problems.append(str(error))
        return found, problems

    def switch(self, name: str) -> Persona:
        chosen = self.get(name)
        self._write(self._choice, f"{chosen.name}\n")
        return chosen

    def vacant(self, name: str) -> Path:
        """Where a new one of this name goes."""
        if not _NAME.fullmatch(key := _key(name)):
            raise InputError(f"A persona's name is one word of up to {MAX_NAME_CHARS} letters, digits, - or _.")
        if key == DEFAULT:
            raise InputError(f"“{DEFAULT}” is built in. Choose another name.")
        if path := self._paths().get(key):
            raise InputError(f"There is a persona “{key}” already. Edit {path}, or choose another name.")
        return self.folder / f"{key}.md"

    def create(self, name: str, voice: str = "", *, called: str = "", description: str = "") -> Path:
        """With no voice, it starts as a copy of the default."""
        path, voice = self.vacant(name), voice.strip() or fill("persona_default")
        if excess := _excess(voice):
            raise TooLargeError(f"Nothing was saved: {excess}.")
        if len(called := called.strip() or "Penny") > MAX_NAME_CHARS:
            raise TooLargeError(f"What she calls herself has at most {MAX_NAME_CHARS} characters.")
        self._write(path, written({"name": called} | ({"description": description} if description else {}), voice))
        return path

    def deletable(self, name: str) -> Path:
        if _key(name) == DEFAULT and DEFAULT not in self._paths():
            raise InputError("The default persona is built in, and cannot be deleted.")
        path = self._path(name)
        if _key(name) == self.active_name() != DEFAULT:
            raise InputError(f"“{_key(name)}” is active, so it was not deleted. First: penny persona switch {DEFAULT}")
        return path

    def delete(self, name: str) -> None:
        path = self.deletable(name)
        try:
            path.unlink()
        except OSError as error:
            raise StorageError(f"Cannot delete {path}: {error.strerror}.") from None

    def _paths(self) -> dict[str, Path]:
        """A name is looked up here and never joined to the folder, so it cannot lead out of it."""
        paths = sorted(self.folder.glob("*.[mM][dD]"))
        return {_key(path.name): path for path in paths if not path.name.startswith(".")}

    def _path(self, name: str) -> Path:
        if path := (paths := self._paths()).get(_key(name)):
            return path
        close = get_close_matches(_key(name)[:MAX_NAME_CHARS], names := [DEFAULT, *paths], n=1)
        hint = f"Did you mean {close[0]}?" if close else f"You have: {shorten(', '.join(names), 300)}."
        raise InputError(f"There is no persona “{shorten(name, MAX_NAME_CHARS)}”. {hint}")

    def _write(self, path: Path, text: str) -> None:
        """In one step, since she may be reading it."""
        draft = path.with_name(f".{path.name}.new")
        try:
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            draft.write_text(text, encoding="utf-8", errors="replace")
            draft.replace(path)
        except OSError as error:
            raise StorageError(f"Cannot write {path}: {error.strerror}.") from None


def persona(services: "Services") -> str:
    """The system prompt: the active persona, and then the rules that none can change."""
    return Personas(services.owners_home).active()[0].prompt


def _built_in() -> Persona:
    return Persona(DEFAULT, Front(description="Penny as she comes: casual, calm and brief."), fill("persona_default"))


def _read(path: Path) -> Persona:
    read = read_definition(path, Front)
    if not read.body and "name" not in read.fields.model_fields_set:
        raise read.error("it is empty. Write how she should sound")
    if excess := _excess(read.body):
        raise read.error(excess)
    return Persona(_key(path.name), read.fields, read.body or fill("persona_default"), path)


def _excess(voice: str) -> str | None:
    if (tokens := count_tokens(voice)) <= MAX_VOICE_TOKENS:
        return None
    fitting = len(voice) * MAX_VOICE_TOKENS // tokens
    return f"the voice would crowd a small model's window. Cut its {len(voice):,} characters to about {fitting:,}"


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().lower().removesuffix(".md")
