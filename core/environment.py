"""Finds the data folder, and merges the `.env` files with the process's environment.

Kept apart from `settings`, and light, because a command that only talks to a running Penny needs nothing more.
"""

import io
import os
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream
from platformdirs import user_data_path

from core.encoding import encoding_of
from core.errors import SettingsError

MAX_ENV_BYTES = 1_000_000


def read_environment() -> dict[str, str]:
    """Every setting by name. The process's own win, then `./.env`, then the `.env` in `PENNY_HOME`."""
    nearest = _read_file(Path(".env")) | _without_blanks(os.environ)
    named = nearest.get("PENNY_HOME")
    home = Path(named).expanduser().absolute() if named else user_data_path("penny", appauthor=False)
    return _read_file(home / ".env") | nearest | {"PENNY_HOME": str(home)}


def _without_blanks(values: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value.strip()}


def _read_file(path: Path) -> dict[str, str]:
    try:
        if not path.is_file():
            return {}
        if path.stat().st_size > MAX_ENV_BYTES:
            raise SettingsError(f"{path} is over {MAX_ENV_BYTES:,} bytes. It should hold only NAME=value lines.")
        raw = path.read_bytes()
        text = raw.decode(encoding_of(raw))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check its owner and permissions.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not a text file. Save it as UTF-8.") from error

    values = {}
    for binding in parse_stream(io.StringIO(text, newline=None)):
        if binding.error:
            # The line itself is not shown, since it may hold a key.
            written = binding.original.string
            line = binding.original.line + written[: -len(written.lstrip())].count("\n")
            raise SettingsError(f"{path}, line {line}, cannot be read. Write it as NAME=value, and close any quotes.")
        if binding.key and binding.value:
            values[binding.key.upper()] = binding.value
    return _without_blanks(values)
