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
    nearest = read_file(Path(".env")) | without_blanks(os.environ)
    home = home_named_in(nearest)
    return read_file(home / ".env") | nearest | {"PENNY_HOME": str(home)}


def home_named_in(values: Mapping[str, str]) -> Path:
    named = values.get("PENNY_HOME")
    return Path(named).expanduser().absolute() if named else user_data_path("penny", appauthor=False)


def without_blanks(values: Mapping[str, str]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value.strip()}


def text_of(path: Path) -> str:
    """What a `.env` file holds, with plain line ends. Empty if there is none."""
    try:
        if not path.is_file():
            return ""
        if path.stat().st_size > MAX_ENV_BYTES:
            raise SettingsError(f"{path} is over {MAX_ENV_BYTES:,} bytes. It should hold only NAME=value lines.")
        raw = path.read_bytes()
        return io.StringIO(raw.decode(encoding_of(raw)), newline=None).read()
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check its owner and permissions.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not a text file. Save it as UTF-8.") from error


def parse(text: str, source: Path | str) -> tuple[dict[str, str], list[str]]:
    """The values, and a complaint for each line that cannot be read."""
    values, complaints = {}, []
    for binding in parse_stream(io.StringIO(text)):
        if binding.error:
            # The line itself is not shown, since it may hold a key.
            written = binding.original.string
            line = binding.original.line + written[: -len(written.lstrip())].count("\n")
            complaints.append(f"{source}, line {line}, cannot be read. Write it as NAME=value, and close any quotes.")
        if binding.key and binding.value:
            values[binding.key.upper()] = binding.value
    return without_blanks(values), complaints


def read_file(path: Path) -> dict[str, str]:
    values, complaints = parse(text_of(path), path)
    if complaints:
        raise SettingsError(complaints[0])
    return values
