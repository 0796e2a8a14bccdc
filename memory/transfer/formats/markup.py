"""The text of a reply that the original Penny stored as HTML."""

import re
from collections.abc import Mapping

from lxml import etree

_BREAKS = dict.fromkeys(("p", "div", "pre", "ul", "ol", "table", "blockquote", "h1", "h2", "h3", "h4"), "\n\n")
_BEFORE = _BREAKS | {"br": "\n", "hr": "\n", "tr": "\n", "li": "\n- ", "td": " ", "th": " "}
_UNSEEN = {"script", "style"}


def as_text(html: str) -> str:
    parser = etree.HTMLParser(target=_Text(), huge_tree=True)  # A picture may be in it, as one long attribute.
    parser.feed(f"<body>{html}")
    return re.sub(r"\n{3,}", "\n\n", parser.close())


class _Text:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._link: tuple[str, int] | None = None
        self._unseen = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._parts.append(_BEFORE.get(tag, ""))
        self._unseen = tag in _UNSEEN
        if tag == "a" and attributes.get("href", "").startswith(("http://", "https://")):
            self._link = attributes["href"], len(self._parts)

    def data(self, text: str) -> None:
        if not self._unseen:
            self._parts.append(text)

    def end(self, tag: str) -> None:
        self._unseen = False
        if tag == "a" and self._link:
            (url, start), self._link = self._link, None
            if "".join(self._parts[start:]).strip() != url:
                self._parts.append(f" ({url})")
        self._parts.append(_BREAKS.get(tag, ""))

    def close(self) -> str:
        return "".join(self._parts)
