"""The kinds of value that a setting can have."""

import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

OFF = "none"
"""The value that turns a service off."""
NO_KEY = "not-needed"


def address(value: str) -> str:
    try:
        parts = urlsplit(value)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", value):
        raise ValueError("it should be an address such as http://localhost:8080")
    return value.rstrip("/")


def _address_or_off(value: str) -> str:
    return OFF if value.lower() == OFF else address(value)


def split(value: object) -> object:
    if not isinstance(value, str):
        return value
    return () if value.lower() == OFF else tuple(dict.fromkeys(re.findall(r"[^,;\s]+", value.lower())))


def _paths(value: object) -> object:
    """A path may hold spaces, and its case matters."""
    return [path.strip() for path in value.split(",") if path.strip()] if isinstance(value, str) else value


def _host(value: str) -> str:
    if not re.fullmatch(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?", value):
        raise ValueError("each entry should be a host or host:port, such as wiki.lan:8080")
    return value


def _key(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]+", value.get_secret_value()):
        raise ValueError("it holds characters that no key has, so paste it again with plain quotes or none")
    return value


def _zone(value: str) -> str | None:
    """The C library also takes paths and rules such as `UTC0` here. Those are left to it."""
    name = value.removeprefix(":")
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        if name.startswith("/") or re.match(r"(<[^>]+>|[A-Za-z]{3,5})[+-]?\d", name):
            return None
        raise ValueError("it should be a time zone such as Europe/London") from None


def _log_level(value: str) -> str:
    return "WARNING" if value.upper() == "WARN" else value.upper()


Address = Annotated[str, AfterValidator(address)]
AddressOrOff = Annotated[str, AfterValidator(_address_or_off)]
Key = Annotated[SecretStr, AfterValidator(_key)]
File = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Files = Annotated[tuple[File, ...], BeforeValidator(_paths)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
SearchBackendName = Literal["searxng", "brave", "ddgs", "browser"]
Zone = Annotated[str, AfterValidator(_zone)]
Hosts = Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], BeforeValidator(split)]
LogLevel = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"], BeforeValidator(_log_level)]
