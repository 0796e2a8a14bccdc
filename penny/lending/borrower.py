"""Who is calling a tool, and what the owner lets them do."""

from dataclasses import dataclass
from typing import Literal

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
