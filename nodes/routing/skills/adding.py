"""Puts a new skill into the data folder: an example, a template, or a copy."""

import re
from pathlib import Path

from core.definitions import read_text, written
from core.errors import InputError, StorageError
from core.text import shorten
from nodes.routing.choosing import DEFAULT_PRIORITY, fields_of
from nodes.routing.skills.reading import ANY_CASE, FILE, Verbs, file_in, read_skill

EXAMPLES = Path(__file__).with_name("examples")
MAX_NAME_CHARS = 64

_NAME = re.compile(rf"[^\W_][\w.-]{{0,{MAX_NAME_CHARS - 1}}}")
_TEMPLATE = """\
<!--
Replace the line below with your instructions for the model. A comment such as this one is not sent.
The front matter can narrow the skill to some calls, and preset arguments that a call leaves out:

  match: {{field: ARGUMENT, contains: WORDS}}
  defaults: {{ARGUMENT: VALUE}}

The arguments of {verb}: {arguments}.
-->

Use plain words and short sentences."""


def examples() -> list[str]:
    return sorted(path.parent.name for path in EXAMPLES.glob(f"*/{FILE}"))


def source_of(given: str) -> Path | None:
    """The folder to copy from, unless `given` is the name for a new skill."""
    if _NAME.fullmatch(given) and given.lower() != FILE.lower():
        beside = Path(given).absolute()
        return beside if any(beside.glob(ANY_CASE)) else EXAMPLES / given if given in examples() else None
    try:
        path = Path(given).expanduser().resolve(strict=True)
    except (OSError, RuntimeError):
        path = None
    if not given or not path:
        raise InputError(
            f"“{shorten(given, 200)}” is no folder, and no name either: that is one word of up to {MAX_NAME_CHARS} "
            "letters, digits, - or _."
        )
    return path.parent if path.name.lower() == FILE.lower() else path


def copy(home: Path, source: Path, verbs: Verbs) -> tuple[Path, list[str]]:
    """The new file, and the names of what was left behind: nothing else in a skill is ever read or run."""
    read_skill(source, verbs)
    original = file_in(source)
    left = sorted(path.name for path in source.iterdir() if path != original and not path.name.startswith("."))
    return _save(home, source.name.lstrip("."), read_text(original)), left


def template(home: Path, name: str, verb: str, verbs: Verbs) -> Path:
    if verb not in verbs:
        raise InputError(f"There is no verb “{shorten(verb, 40)}”. They are {', '.join(verbs)}.")
    arguments = ", ".join(dict(fields_of(verbs[verb].arguments)))
    front = {"name": name, "description": "Plain wording.", "verb": verb, "priority": DEFAULT_PRIORITY}
    return _save(home, name, written(front, _TEMPLATE.format(verb=verb, arguments=arguments)))


def _save(home: Path, name: str, text: str) -> Path:
    path = home / "skills" / name / FILE
    if any(path.parent.glob("*")):
        raise InputError(f"There is a skill “{name}” already. Edit or delete {path.parent}.")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None
    return path
