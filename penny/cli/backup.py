"""`penny backup` and `penny restore`. They work on the files, and not through her API."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from core.settings import Settings
    from penny.operations.backups.checking import Checked
    from penny.operations.backups.encryption import Keys

app = typer.Typer(rich_markup_mode=None)

Identity = Annotated[
    Path | None, typer.Option("--identity", "-i", metavar="FILE", help="The age key file that opens the backup.")
]

_NAMED = 20


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="backup")
    parent.command()(restore)


@app.callback(invoke_without_command=True)
def backup(
    context: typer.Context,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file, or a folder, somewhere else.")
    ] = None,
    with_secrets: Annotated[bool, typer.Option("--with-secrets", help="Include keys, tokens and key files.")] = False,
) -> None:
    """Back up her memory, your files and the settings. She may be running."""
    if context.invoked_subcommand:
        return
    from core.clock import Clock
    from core.errors import InputError
    from penny.operations.backups.encryption import is_wanted
    from penny.operations.backups.making import back_up

    if output == Path("-"):
        raise InputError("Give the path of a file. Standard output cannot serve here.")
    settings = _settings()
    path, manifest = back_up(settings, Clock().now(), "manual", output and _whole(output), with_secrets=with_secrets)
    _say(f"Wrote {path} ({_size(path)}{', encrypted' * is_wanted(settings)}).")
    _list("Left out, as secrets or links", manifest.left_out)
    if with_secrets and not is_wanted(settings):
        _say("It holds your keys, and is not encrypted. Keep it as you keep them.")


@app.command()
def verify(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="Default: the newest.")] = None,
    identity: Identity = None,
) -> None:
    """Restore a backup into a scratch folder, and check it."""
    from core.errors import InputError
    from penny.operations.backups.checking import checked
    from penny.operations.backups.shelf import backups_in, shelf_of

    settings = _settings()
    if not (file := file or next((each.path for each in backups_in(settings)), None)):
        raise InputError(f"There is no backup in {shelf_of(settings)}. Make one with `penny backup`.")
    with checked(path := _found(file, settings), settings.penny_home, _keys(settings, identity)) as sound:
        _say(f"{path} is sound: its hashes match, and its database is whole and opens.\n{_described(sound)}")


@app.command("list")
def list_them() -> None:
    """List the backups, newest first."""
    from penny.operations.backups.shelf import backups_in, shelf_of

    settings = _settings()
    for each in (found := backups_in(settings)):
        _say(f"{each.time.astimezone():%Y-%m-%d %H:%M}  {each.kind:9}  {_size(each.path):>9}  {each.path}")
    if not found:
        _say(f"There is no backup in {shelf_of(settings)}. Make one with `penny backup`.")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check it, and say what would change.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the data that is there, and keep it aside.")] = False,
    identity: Identity = None,
) -> None:
    """Bring back a backup, all or nothing. Stop her first."""
    from core.clock import Clock
    from penny.operations.backups import restoring
    from penny.operations.backups.checking import checked

    settings = _settings()
    with checked(path := _found(file, settings), settings.penny_home, _keys(settings, identity)) as sound:
        if dry_run:
            plan = restoring.plan(settings, sound, force=force)
            if plan.replaced:
                plan = restoring.plan(settings, sound, force=True)
            _say(f"Would restore {path} into {settings.penny_home}. Nothing was changed.\n{_described(sound)}")
            _list("With --force, these would be replaced or set aside", plan.replaced)
        else:
            plan, aside = restoring.restore(settings, sound, Clock().now().astimezone(), force=force)
            _say(f"Restored {path} into {settings.penny_home}.\n{_described(sound)}")
            if aside:
                _say(f"What it replaced is in {aside}. Delete that once you are content.")
    _list("These do not come back whole, so supply those that you need", plan.lacking)


def _settings() -> "Settings":
    from core.environment import read_environment
    from core.settings import Settings

    return Settings.load(read_environment())


def _keys(settings: "Settings", identity: Path | None) -> "Keys":
    from core.errors import InputError
    from penny.operations.backups.encryption import Keys

    def passphrase() -> str:
        if settings.backup_passphrase:
            return settings.backup_passphrase.get_secret_value()
        if not sys.stdin.isatty():
            raise InputError("That backup needs its passphrase. Set BACKUP_PASSPHRASE, or run this in a terminal.")
        return str(typer.prompt("Passphrase", hide_input=True))

    return Keys(identity, passphrase)


def _found(file: Path, settings: "Settings") -> Path:
    """A bare name may be one in the folder of backups."""
    from penny.operations.backups.shelf import backups_in

    if os.path.lexists(path := _whole(file)):
        return path
    return next((each.path for each in backups_in(settings) if each.path.name == str(file)), path)


def _whole(path: Path) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib raises for an unknown user)


def _described(backup: "Checked") -> str:
    manifest = backup.manifest
    return (
        f"Made {manifest.time.astimezone():%Y-%m-%d %H:%M} by Penny {manifest.release}, "
        f"{'with' if manifest.with_secrets else 'without'} secrets. "
        f"Messages: {backup.messages:,}. Files: {len(manifest.files):,}."
    )


def _size(path: Path) -> str:
    size = path.stat().st_size
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _list(title: str, names: Sequence[str]) -> None:
    if names:
        more = [f"and {len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
        _say("\n  ".join([f"{title}:", *names[:_NAMED], *more]))


def _say(text: str) -> None:
    from core.markup import printable

    print(printable(text))
