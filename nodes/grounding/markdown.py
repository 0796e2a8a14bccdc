"""Takes a model's Markdown apart into sentences and the layout between them, so that it can be put together again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.text import sentences
from nodes.grounding.links import code_lines, without_addresses

_SOURCE = r"(?:sources?|quellen?|fuentes?|ref\.?|来源)"
_NUMBERS = r"\d{1,3}(?: ?(?:[,;，&–-]|and) ?(?:source )?\d{1,3}){0,9}"
_CITATION = re.compile(
    rf" ?(?:\[?\[\^?(?:{_SOURCE}:? ?)?({_NUMBERS})\]\]?(?:\([^\s()]{{1,2000}}\))?"
    rf"|【({_NUMBERS})(?:[†:][^】]{{0,60}})?】"
    rf"|\((?:see )?{_SOURCE}:? ?\[?({_NUMBERS})\]?\))(?:,(?= ?[\[【]\d))?",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"\b(?:according to|as per) (?:source )?(?:\[\d{1,3}\]|(?<=source )\d{1,3}\b),? ?"
    r"|(?<![(\[])(?<!, )(?<!see )\bsource \d{1,3}\b",
    re.IGNORECASE,
)
_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+•]|\d{1,3}[.)]|#{1,6})[ \t]+)?")
_RULE = re.compile(r"[\s|:*_=-]*")
_SOURCES_TITLE = re.compile(
    rf"[\s#*_(>-]{{0,9}}(?:{_SOURCE}|references?|citations?|links?)[*_ ]{{0,3}}(?:[:：]|$)", re.IGNORECASE
)
_SOURCE_ENTRY = re.compile(r"\s{0,9}(?:[-*] )?\[\^?\d{1,3}\]")
_EMPHASIS = re.compile(r"\*+|`|~~|(?<!\w)_+|_(?!\w)|\\(?=\W)|_?\(unconfirmed\)_?")
_CODE_SPAN = re.compile(r"(`[^`\n]{1,500}`)")


@dataclass(frozen=True)
class Piece:
    text: str
    """Without its citations."""
    kind: str = "layout"
    """Or "sentence", "item" (of a list), "row" (of a table) or "heading"."""
    cited: tuple[int, ...] = ()
    header: str = ""
    """For a row, the titles of its columns."""


def plain(text: str) -> str:
    """The words alone."""
    text = _CITATION.sub("", _ATTRIBUTION.sub("", text))
    return _EMPHASIS.sub("", without_addresses(text)).strip()


def _uncited(text: str) -> tuple[str, tuple[int, ...]]:
    parts = _CODE_SPAN.split(text)
    cited = [int(n) for part in parts[::2] for m in _CITATION.findall(part) for n in re.findall(r"\d+", "".join(m))]
    parts[::2] = [_CITATION.sub("", _as_words(part)) for part in parts[::2]]
    return "".join(parts).strip(), tuple(dict.fromkeys(cited))


def _as_words(text: str) -> str:
    """A citation that is part of the grammar cannot simply go, and its number may be about to change."""
    return _ATTRIBUTION.sub(lambda m: re.sub(r"(?i)(?:source )?\[?\d+\]?", "the source", m[0]), text)


def _normal(line: str) -> str:
    """Citations in the one form that the sentence splitter knows."""
    parts = _CODE_SPAN.split(line)
    parts[::2] = [
        _CITATION.sub(lambda m: f" [{','.join(re.findall(r'[0-9]+', ''.join(m.groups(''))))}]", p) for p in parts[::2]
    ]
    return "".join(parts)


def without_source_list(draft: str) -> str:
    """Code lists the sources, so a list that the model wrote goes."""
    kept: list[str] = []
    code, listing = code_lines(draft), False
    lines = draft.split("\n")
    for number, line in enumerate(lines):
        title = _SOURCES_TITLE.match(line)
        entry = _SOURCE_ENTRY.match(line)
        if number in code:
            listing = False
        elif title and any(map(str.strip, kept)):
            listing = True
        elif listing:
            listing = bool(entry or not plain(line) or _marker(line).strip(" \t>#"))
        elif entry and any(_CITATION.search(earlier[3:]) for earlier in kept[-20:]):
            listing = True
        if not listing:
            kept.append(line)
    return re.sub(r"\n[-*_]{3,9}$", "", "\n".join(kept).rstrip()).rstrip()


def pieces(draft: str) -> Iterator[Piece]:
    """Joined, their texts are the draft without its citations."""
    code, lines, header = code_lines(draft), draft.split("\n"), ""
    for number, line in enumerate(lines):
        if number:
            yield Piece("\n")
        is_row = line.lstrip().startswith("|")
        following = lines[number + 1] if number + 1 < len(lines) else ""
        header = header if is_row else ""
        if number in code or _RULE.fullmatch(line):
            yield Piece(line)
        elif is_row and "-" in following and _RULE.fullmatch(following):
            header = _uncited(line)[0]
            yield Piece(header)
        elif is_row:
            text, cited = _uncited(line)
            yield Piece(text, "row", cited, header)
        else:
            yield from _prose(line)


def _marker(line: str) -> str:
    return match[0] if (match := _MARKER.match(line)) else ""


def _prose(line: str) -> Iterator[Piece]:
    marker = _marker(line)
    kind = "heading" if "#" in marker else "item" if marker.strip(" \t>") else "sentence"
    yield Piece(marker)
    rest = _normal(line[len(marker) :])
    for index, sentence in enumerate(sentences(rest)):
        gap, _, rest = rest.partition(sentence)
        text, cited = _uncited(sentence)
        yield Piece(gap if index and text else "")
        yield Piece(text, kind, cited)
    yield Piece(rest)
