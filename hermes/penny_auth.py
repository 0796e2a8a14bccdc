"""Log a Hermes profile in to Penny, or out."""

import argparse
import os
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":  # A script has no package, and this folder's name may be taken by Penny herself.
    __package__ = "penny_for_hermes"
    sys.modules[__package__] = ModuleType(__package__)
    sys.modules[__package__].__path__ = [str(Path(__file__).resolve().parent)]

from .keeping import DEFAULT_ADDRESS, Profile
from .login import log_in, log_out
from .wire import PluginError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("login", "logout"))
    parser.add_argument("--home", type=Path, metavar="DIR", help="The profile. Default: the one that holds this file.")
    parser.add_argument("--url", help=f"Penny's address. Default: the one on record, or {DEFAULT_ADDRESS}.")
    given = parser.parse_args()
    profile = Profile(given.home or _own_home())
    if not profile.home.is_dir():
        sys.exit(f"There is no folder {profile.home}. Give the profile's folder with --home.")
    try:
        print(_login(profile, given.url) if given.action == "login" else _logout(profile))
    except PluginError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _own_home() -> Path:
    plugins = Path(__file__).absolute().parents[1]
    return plugins.parent if plugins.name == "plugins" else Path(os.environ.get("HERMES_HOME") or "~/.hermes")


def _login(profile: Profile, url: str | None) -> str:
    grant = log_in(profile, url, _show)
    return f"{profile.name} is logged in to Penny at {grant.address}. Start a new conversation in Hermes."


def _show(link: str) -> None:
    print(f"Within three minutes, open this in a browser on this machine that Penny knows:\n\n{link}\n", flush=True)


def _logout(profile: Profile) -> str:
    if not profile.token_file.exists():
        return f"{profile.name} was not logged in."
    if log_out(profile):
        return f"{profile.name} is logged out, and Penny has revoked its access."
    return f"{profile.name} is logged out here, but Penny has not revoked its access. Do that under Connected apps."


if __name__ == "__main__":
    main()
