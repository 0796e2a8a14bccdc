"""The list of sources under an answer."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from channels.markup.inline import address
from channels.markup.parser import web_address
from channels.markup.runs import Dialect, Look, Run, cleaned, is_blank
from core.messages import Source
from core.text import shorten

_MAX_TITLE_CHARS = 150
_MAX_HIDDEN_CHARS = 1000
"""A hidden address cannot be split, so it must leave room in the shortest message."""


def source_list(sources: Sequence[Source], dialect: Dialect) -> Iterator[Run]:
    """A title stands for its link only with the host beside it. Otherwise the address has a line of its own."""
    for index, source in enumerate(sources):
        yield Run(("\n" if index else "\n\n") + f"[{source.n}] ")
        title = shorten(" ".join(cleaned(source.title).split()), _MAX_TITLE_CHARS)
        if source.kind == "message":
            yield Run(title)
            continue
        url = web_address(cleaned(source.url))
        host = _host(url) if url else ""
        title = host if is_blank(title) else title
        if url and host and len(url) <= _MAX_HIDDEN_CHARS and dialect.can_label(title):
            yield Run(title, Look("title", link=url))
            yield Run(source.details if title == host else f" · {host}{source.details}")
        else:
            yield Run(title + source.details)
            yield from (Run("\n"), address(url, Look())) if url else ()


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
