"""`penny config edit`. The editor gets a copy, which takes the file's place only if it is valid."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import mkstemp

import typer

from core.environment import parse, text_of
from core.errors import InputError, PennyError, StorageError
from penny.operations import env_file
from penny.operations.setup import names
from penny.operations.setup.configuration import Configuration
from penny.operations.setup.entries import afterwards
from penny.operations.setup.validity import sift

_NEW = "# One NAME=value a line. `penny config` lists the names.\n"


def edit(configuration: Configuration) -> list[str]:
    """Gives what the owner should be told."""
    original, before = text_of(configuration.path), configuration.saved
    copy = _copy(configuration, shown := original or _NEW)
    try:
        _edit_until_valid(configuration, copy)
        if text_of(configuration.path) != original:
            raise InputError(f"{configuration.path} was changed while you were editing.")
        if (text := text_of(copy)) != shown:
            env_file.write(configuration.path, text)
    except (PennyError, typer.Abort, KeyboardInterrupt) as error:
        cause = str(error) or "Stopped."
        if copy.exists() and copy.read_bytes() != shown.encode():
            raise InputError(f"{cause}\nNothing was saved. What you wrote is in {copy}.") from None
        copy.unlink(missing_ok=True)
        raise InputError(f"{cause}\nNothing was saved.") from None
    copy.unlink()
    if text == shown:
        return ["Nothing changed."]
    after = configuration.saved
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    strangers = [_unknown(name) for name in changed if name in after and not names.field_of(name)]
    return [f"Saved {configuration.path}.", *strangers, *afterwards(configuration, changed)]


def _copy(configuration: Configuration, text: str) -> Path:
    """Beside the file and named like it, since it holds the same secrets."""
    try:
        configuration.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = mkstemp(dir=configuration.home, prefix=".env.")
    except OSError as error:
        raise StorageError(f"Cannot write in {configuration.home}: {error.strerror}. Check PENNY_HOME.") from error
    os.close(descriptor)
    env_file.write(Path(name), text)
    return Path(name)


def _edit_until_valid(configuration: Configuration, copy: Path) -> None:
    while True:
        _run_editor(copy)
        values, unreadable = parse(text_of(copy), "The file")
        # The file's values go on top, so that an override hides no mistake.
        bad = sift(configuration.overrides | values)[1]
        if not (problems := "\n".join([*unreadable, *(bad[name] for name in bad if name in values)])):
            return
        if not (sys.stdin.isatty() and typer.confirm(f"{problems}\nEdit it again?", default=True)):
            raise InputError(problems)


def _run_editor(copy: Path) -> None:
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not (editor or sys.stdin.isatty()):
        raise InputError("There is no terminal to edit in. Set EDITOR, or use `penny config set`.")
    try:
        status = subprocess.call([*shlex.split(editor or "vi"), str(copy)])
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot start the editor {editor or 'vi'}. Set EDITOR to one that you have.") from error
    if status or not copy.exists():
        raise InputError(f"The editor gave up, with status {status}.")


def _unknown(name: str) -> str:
    close = names.nearest(name)
    return f"{name} is no setting of hers." + (f" Did you mean {close}?" if close else "")
