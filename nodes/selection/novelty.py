"""Keeps out of a repeated briefing what the earlier ones said."""

from collections.abc import Sequence
from dataclasses import replace

from core.evidence import Page
from core.messages import Source
from core.text import words
from nodes.selection.splitting import Piece


class Told:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = [source for source in sources if source.kind != "forecast"]
        self._said = "|".join(_bare(quote) for source in self._sources for quote in source.quotes)

    def __bool__(self) -> bool:
        return bool(self._sources)

    def covers_page(self, page: Page) -> bool:
        """A dated article that was cited is old news as a whole, unless it has changed."""
        cited = [source for source in self._sources if source.url == page.url]
        if not cited or not page.published or page.published != cited[-1].date:
            return False
        content = _bare(page.content)
        return all(_bare(quote) in content for quote in cited[-1].quotes)

    def what_is_new(self, piece: Piece) -> Piece:
        """A list of headlines loses the rows that were told, and a sentence that was told is left empty."""
        rows = [row for row in piece.text.splitlines() if _bare(row) not in self._said]
        return replace(piece, text="\n".join(rows))


def _bare(text: str) -> str:
    return f" {' '.join(words(text))} "
