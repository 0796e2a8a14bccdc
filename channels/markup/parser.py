"""Penny's Markdown, parsed so that no word is dropped: what the parser cannot take stays text."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_MAX_DEPTH = 12
"""Six lists, or twelve quotes. The parser's own limit is higher, and drops what lies beyond it."""

_WEB = re.compile(r"https?://[^\s/?#]", re.IGNORECASE)
_IN_ADDRESS = r"[^\s<>\"`\\\[\]|\u2000-\u206f\u3000-\u303f\uff00-\uffef]"
_ADDRESS = re.compile(rf"https?://(?=\w){_IN_ADDRESS}+", re.IGNORECASE)
_AFTER_SCHEME = re.compile(rf"(?:(?<=http)|(?<=https))://(?:\\[_*~&]|{_IN_ADDRESS})+", re.IGNORECASE)
_PUNCTUATION = ".,:;!?'"


def blocks(text: str) -> list[Token]:
    """The content of each `inline` token is left for `inline`."""
    tokens: list[Token] = []
    _BLOCKS.block.parse(text, _BLOCKS, {}, tokens)
    return tokens


def inline(text: str) -> list[Token]:
    return _INLINE.inline.parse(text, _INLINE, {}, [])


def web_address(url: str) -> str | None:
    """In ASCII, so that no letter passes for another. Only http and https count."""
    address = _INLINE.normalizeLink(url.strip())
    return address if _WEB.match(address) else None


def addresses(text: str) -> Iterator[tuple[int, int]]:
    """Where each web address starts and ends in plain text."""
    for match in _ADDRESS.finditer(text):
        yield match.start(), match.start() + len(_trimmed(match[0], _PUNCTUATION))


def _trimmed(address: str, trailing: str) -> str:
    """Without what belongs to the sentence around it."""
    end, unopened = len(address), address.count(")") - address.count("(")
    while address[end - 1] in trailing or (address[end - 1] == ")" and unopened > 0):
        end -= 1
        unopened -= address[end] == ")"
    return address[:end]


def _bare_address(state: StateInline, silent: bool) -> bool:
    """Keeps `/__init__.py` in an address from turning bold."""
    match = _AFTER_SCHEME.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    rest = _trimmed(match[0], _PUNCTUATION + "*_~\\")
    if not silent:
        state.pending += unescapeAll(rest)
    state.pos += len(rest)
    return True


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= _MAX_DEPTH and paragraph(state, start, end, silent)


class _InlineParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB.match(url)) or url.startswith("penny:message/")


# Without references, `[1]` is always a citation. Tables are read apart, as the parser's rule drops surplus cells.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("reference")
_BLOCKS.block.ruler.before("blockquote", "too_deep", _too_deep)
# Each level of brackets that a label may hold costs another pass over the text.
_INLINE = _InlineParser("commonmark", {"html": False, "maxNesting": 4}).enable("strikethrough")
_INLINE.inline.ruler.after("text", "bare_address", _bare_address)
