"""Making a backup. It takes no lock, so Penny may be running."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from core.cancelling import unbroken
from core.errors import InputError, PennyError, StorageError
from core.settings import Settings
from memory.database import schema_of
from memory.file import copy_database, damage_in, database_path
from penny.operations.backups import encryption
from penny.operations.backups.archive import DATABASE, Entry, Manifest, pack, unpack
from penny.operations.backups.contents import gather
from penny.operations.backups.disk import explained, flush, make_folder, move, scratch_for, scratch_in
from penny.operations.backups.shelf import Backup, Kind, name_for, prune, shelf_of
from penny.operations.backups.swap import is_unfinished
from tools.worker import Worker

_FAILED = "No backup was made"
_NICENESS = 10
"""Where cores are few, her replies come first."""


@dataclass(frozen=True)
class _Order:
    settings: Settings
    backup: Backup
    with_secrets: bool
    scratch: Path
    draft: Path
    """On the backup's own disk."""


def back_up(
    settings: Settings, time: datetime, kind: Kind, output: Path | None = None, *, with_secrets: bool = False
) -> tuple[Path, Manifest]:
    with _ordered(settings, time, kind, output, with_secrets) as order:
        manifest = _fill(order)
        if output is None:
            prune(settings, order.backup)
    return order.backup.path, manifest


async def back_up_apart(settings: Settings, time: datetime, kind: Kind) -> None:
    """In a process of its own, which neither holds up her replies nor makes a stop wait."""
    tidying = ExitStack()
    try:
        ordered = _ordered(settings, time, kind, None, with_secrets=False)
        order = await unbroken(asyncio.to_thread(tidying.enter_context, ordered))
        with explained(_FAILED):
            await _have_filled(order)
        await asyncio.to_thread(prune, settings, order.backup)
    finally:
        await unbroken(asyncio.to_thread(tidying.close))


async def _have_filled(order: _Order) -> None:
    async with aclosing(Worker()) as worker:
        try:
            await worker.run(partial(os.nice, _NICENESS))
            await worker.run(partial(_fill, order))
        except ChildProcessError:
            raise StorageError(f"{_FAILED}. Run `penny backup` to see why.") from None


async def before_migration(settings: Settings, time: datetime) -> None:
    try:
        await asyncio.to_thread(back_up, settings, time, "migration")
    except PennyError as error:
        raise StorageError(f"Her database needs an upgrade, which waits until it is backed up. {error}") from error


@contextmanager
def _ordered(
    settings: Settings, time: datetime, kind: Kind, output: Path | None, with_secrets: bool
) -> Iterator[_Order]:
    with explained(_FAILED):
        if is_unfinished(settings.penny_home):
            raise StorageError("A restore is under way, or was cut short. Let it end, or start Penny to undo it.")
        if not (live := database_path(settings)).is_file():
            raise InputError(
                f"There is no memory at {live}. Talk to Penny first, or set PENNY_HOME to her data folder."
            )
        if output and not output.is_dir():
            if output.exists():
                raise InputError(f"{output} exists already. Choose a new name.")
            path = output
        else:
            folder, encrypted = output or shelf_of(settings), encryption.is_wanted(settings)
            while (path := folder / name_for(time, kind, encrypted=encrypted)).exists():
                time += timedelta(seconds=1)
        make_folder(path.parent)
        with scratch_for(settings.penny_home) as scratch, scratch_in(path.parent) as beside:
            yield _Order(settings, Backup(path, time, kind), with_secrets, scratch, beside / "draft")


def _fill(order: _Order) -> Manifest:
    settings, files = order.settings, order.scratch / "files"
    live = database_path(settings)
    files.mkdir()
    schema_of(live)
    copy_database(live, files / DATABASE)
    if damage := damage_in(files / DATABASE):
        raise StorageError(f"{_FAILED}, since {live} is damaged ({damage}). Run `penny doctor`, or restore a backup.")
    left_out = gather(settings, files, with_secrets=order.with_secrets)
    manifest = Manifest(
        schema_version=schema_of(files / DATABASE),
        time=order.backup.time,
        with_secrets=order.with_secrets,
        left_out=left_out,
        files={path.relative_to(files).as_posix(): Entry.of(path) for path in files.rglob("*") if path.is_file()},
    )
    order.draft.touch(mode=0o600)
    packed = order.scratch / "packed" if encryption.is_wanted(settings) else order.draft
    pack(files, manifest, packed)
    unpack(packed, None, order.backup.path)
    if packed != order.draft:
        encryption.encrypt(packed, order.draft, settings)
    flush(order.draft)
    move(order.draft, order.backup.path)
    return manifest
