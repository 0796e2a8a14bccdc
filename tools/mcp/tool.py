"""What a server offers and gives, free of the SDK's types. All of it is the server's word."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    kinds: dict[str, dict[str, Any]]
    """Each argument's JSON schema."""
    required: tuple[str, ...]


@dataclass(frozen=True)
class Output:
    text: str
    structured: object
    failed: bool
