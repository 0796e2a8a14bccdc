"""Who is calling a tool, and what the owner lets them do."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

MAX_NAME_CHARS = 60

Scope = Literal["profile:read", "notes:read", "notes:write"]
SCOPES: dict[Scope, str] = {
    "profile:read": "Read your profile and core memory",
    "notes:read": "Search your notes, facts and decisions",
    "notes:write": "Save notes",
}


@dataclass(frozen=True)
class Borrower:
    name: str
    scopes: frozenset[Scope]


def plain_name(given: str) -> str:
    """One short line, with nothing in it that cannot be seen."""
    seen = (c for c in given if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join("".join(seen).split())[:MAX_NAME_CHARS].strip()
