"""Settings and parameters by name: which there are, their defaults, and what of them may be shown."""

import re
from difflib import get_close_matches

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from core.errors import InputError
from core.parameters import DECLARED, Parameters
from core.settings import Settings
from core.text import shorten

MASK = "********"

_SETTINGS = {name.upper(): field for name, field in Settings.model_fields.items()}
FIELDS = {name: field for name, field in (_SETTINGS | DECLARED).items() if "_MEMBER_" not in name}


def field_of(name: str) -> FieldInfo | None:
    """The owner names the council's members, so their settings are known by their form."""
    member = re.fullmatch(r"LLM_\w+?_(API_KEY|CONTEXT_TOKENS)", name)
    return FIELDS.get(name) or (_SETTINGS[f"LLM_MEMBER_{member[1]}"] if member else None)


def spelt(typed: str) -> str:
    return typed.strip().upper().replace("-", "_")


def nearest(name: str) -> str | None:
    close = get_close_matches(name[:100], FIELDS, n=1, cutoff=0.7)
    return next(iter(close or [known for known in FIELDS if name and name in known]), None)


def named(typed: str) -> str:
    if field_of(name := spelt(typed)):
        return name
    cure = f"Did you mean {close}?" if (close := nearest(name)) else "`penny config` lists them."
    raise InputError(f"There is no setting called “{shorten(typed.partition('=')[0], 40)}”. {cure}")


def is_secret(name: str) -> bool:
    """A name that she does not know may be an app's key."""
    field = field_of(name)
    return field is None or SecretStr.__name__ in repr(field.annotation)


def masked(name: str, value: str) -> str:
    if is_secret(name):
        return value and MASK
    return re.sub(r"(?:[^/\s:@]{0,200}:(?!//)\S{1,200}|(?<=://)[^/\s]{1,200})@", f"{MASK}@", value)


def default_of(name: str) -> str:
    if name in DECLARED:
        return Parameters().value(name)
    match FIELDS[name].default if name in FIELDS else None:
        case bool(switch):
            return str(switch).lower()
        case tuple(entries):
            return ",".join(entries)
        case str(plain) | int(plain) | float(plain):
            return str(plain)
        case _:
            return ""
