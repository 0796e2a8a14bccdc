"""Puts the plugin into a Hermes profile. The profile's config.yaml is only ever read."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from core.definitions import read_text
from core.errors import InputError, SettingsError, StorageError
from core.markup import printable
from core.settings import Settings
from penny.home import Home, address_at
from penny.lending.addresses import is_http_on_loopback

PLUGIN = Path(__file__).parents[2] / "hermes"
_SHIPPED = (".py", ".yaml", ".md")


def profile_folder(home: Path | None, name: str | None) -> Path:
    """Found as Hermes finds it."""
    if home and name is not None:
        raise InputError("Give --home or --profile, not both.")
    folder = (home or _named(name)).expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"There is no Hermes profile at {folder}. Set it up in Hermes first, or name one with --home.")
    return folder


def _named(name: str | None) -> Path:
    current = Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()
    root = current.parents[1] if current.parent.name == "profiles" else current
    if name is None:
        if current != root or not (root / "active_profile").is_file():
            return current
        name = read_text(root / "active_profile").strip() or "default"
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name := name.lower()):
        raise InputError("A profile's name has letters, digits, - and _. `hermes profile list` shows yours.")
    return root if name == "default" else root / "profiles" / name


def address_of(settings: Settings) -> str:
    """Where she will be from day to day. Only if that is left to chance does it count where she is now."""
    if not settings.browser_port:
        if running := Home(settings.penny_home).address():
            return running
        raise SettingsError("With BROWSER_PORT=0 her address is unknown. Set a port, or start her first.")
    return address_at(settings.browser_host, settings.browser_port)


def install(profile: Path, address: str) -> str:
    """Gives what to tell the owner."""
    target, kept = profile / "plugins" / "penny", profile / "penny"
    try:
        again = target.exists()
        if again and not (target / "penny_auth.py").is_file():
            raise InputError(f"{target} is there already, and is not this plugin. Move it away first.")
        _copy(target)
        kept.mkdir(mode=0o700, exist_ok=True)
        # A login may have been made at another address, such as that of a tunnel, which an update must not undo.
        # The hosted service's connector leaves tokens under the same name, but no address.
        if not (logged_in := (kept / "auth.json").exists() and (kept / "address").exists()):
            (kept / "address").write_text(f"{address}\n")
    except OSError as error:
        raise StorageError(f"Cannot write to {profile}: {error.strerror}. Check its owner and the disk.") from error
    steps = [
        f"{'Updated' if again else 'Installed'} the plugin in {target}.",
        _logging_in(target / "penny_auth.py", address, logged_in),
        _choosing(profile / "config.yaml"),
        "Then start a new conversation in Hermes.",
    ]
    return "\n\n".join(filter(None, steps))


def _copy(target: Path) -> None:
    """The former version stays until the new one is whole. Hermes passes over folders that begin with a dot."""
    target.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".penny-", dir=target.parent) as scratch:
        (draft := Path(scratch) / "new").mkdir()
        for file in PLUGIN.iterdir():
            if file.suffix in _SHIPPED:
                shutil.copyfile(file, draft / file.name)
        if target.exists() or target.is_symlink():
            target.rename(Path(scratch) / "former")
        draft.rename(target)


def _logging_in(script: Path, address: str, logged_in: bool) -> str:
    login = shlex.join([sys.executable, str(script), "login"])
    if not is_http_on_loopback(address):
        return (
            f"The plugin will not send tokens to {address}, since plain http is for loopback only. "
            f"Set BROWSER_HOST to 127.0.0.1 or 0.0.0.0, or use https. Then log in:\n\n  {login} --url ADDRESS"
        )
    if logged_in:
        return f"The login is kept. Should she have moved, log in again:\n\n  {login} --url {shlex.quote(address)}"
    return f"With Penny running at {address}, log in:\n\n  {login}"


def _choosing(config: Path) -> str:
    try:
        chosen = yaml.safe_load(read_text(config))["memory"]["provider"]
    except (SettingsError, yaml.YAMLError, LookupError, TypeError, ValueError):
        chosen = None
    if chosen == "penny":
        return ""
    instead = f", in place of {printable(str(chosen))} (Hermes takes one)" if chosen else ""
    return f"In {config}, choose her as the memory provider{instead}:\n\n  memory:\n    provider: penny"
