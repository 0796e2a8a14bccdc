"""Puts many files in place, all or none.

A list of them is written first. The settings go last, in one rename, and that is the point of no return: so whoever
starts after a kill has read the settings that belong to the data, whichever way it then goes.
"""

import logging
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from penny.operations.backups.archive import SETTINGS
from penny.operations.backups.disk import explained, flush, make_folder, move

log = logging.getLogger(__name__)

_WORK = "restoring"
_LIST = "steps.json"


class _Step(BaseModel):
    """The paths are relative to the data folder, unless they lie outside it."""

    target: Path
    kept: Path | None
    """Where the present file goes, if there is one."""


_STEPS = TypeAdapter(list[_Step])


def is_unfinished(home: Path) -> bool:
    return (home / _WORK / _LIST).exists() and (home / _WORK / SETTINGS).exists()


def swap(home: Path, files: Mapping[Path, Path | None], settings: Path, aside: Path) -> None:
    """Each file gives way to its new one, or to none, and is kept in `aside`. The caller holds the lock."""
    work = home / _WORK
    steps = [
        _Step(target=_short(target, home), kept=_kept(target, home, aside) if os.path.lexists(target) else None)
        for target in files
    ]
    try:
        for new in (*filter(None, files.values()), settings):
            flush(new)
        move(settings, work / SETTINGS)
        (work / "draft").write_bytes(_STEPS.dump_json(steps))
        flush(work / "draft")
        move(work / "draft", work / _LIST)
        flush(home)
        for step, source in zip(steps, files.values(), strict=True):
            if step.kept:
                move(home / step.target, home / step.kept)
            if source:
                move(source, home / step.target)
        if (home / SETTINGS).is_file():
            make_folder(aside)
            shutil.copy2(home / SETTINGS, aside / SETTINGS)
        (work / SETTINGS).replace(home / SETTINGS)
        flush(home)
    finally:
        settle(home)


def settle(home: Path) -> None:
    """Undo a restore that was cut short. This can itself be cut short, and run again. The caller holds the lock."""
    work = home / _WORK
    if not work.is_dir():
        return
    with explained("An unfinished restore could not be undone, and will be at the next start"):
        if is_unfinished(home):
            log.warning("A restore was cut short, and is undone")
            for step in reversed(_STEPS.validate_json((work / _LIST).read_bytes())):
                _undo(home, step)
        (work / _LIST).unlink(missing_ok=True)
        flush(work)
        shutil.rmtree(work)


def _undo(home: Path, step: _Step) -> None:
    target = home / step.target
    if step.kept and not os.path.lexists(home / step.kept):
        return
    if target.is_dir() and not target.is_symlink():  # Made for files that are gone again.
        shutil.rmtree(target)
    elif os.path.lexists(target):
        target.unlink()
    if step.kept:
        move(home / step.kept, target)
        with suppress(OSError):
            os.removedirs((home / step.kept).parent)


def _short(path: Path, home: Path) -> Path:
    return path.relative_to(home) if path.is_relative_to(home) else path


def _kept(target: Path, home: Path, aside: Path) -> Path:
    inside = target.is_relative_to(home) and ".." not in _short(target, home).parts
    return _short(aside, home) / (_short(target, home) if inside else Path("database", target.name))
