"""How what she has learned is put in a report."""

from core.markup import escape
from core.text import shorten


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(text: str, limit: int = 200) -> str:
    """Somebody's words as one line of Markdown."""
    return escape(shorten(" ".join(text.split()), limit))
