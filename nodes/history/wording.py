"""How what she has learned is put in a report."""

from core.markup import escape
from core.text import shorten


def shown(text: str, limit: int = 200) -> str:
    """Somebody's words as one line of Markdown."""
    return escape(shorten(" ".join(text.split()), limit))
