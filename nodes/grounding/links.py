"""Removes the links that a model made up, or that a page talked it into writing."""

import html
import re
from collections.abc import Collection
from urllib.parse import unquote

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark")
_ADDRESS = r"(?:[^\s<>()\[\]\"`\u3000-\u303f\uff00-\uffef]|\([^\s<>()]{0,200}\))"
_BARE = re.compile(
    rf"(?:(?:https?|ftps?|file|wss?)://|(?<![a-z0-9./@])www\.|\b(?:javascript|vbscript|mailto):(?=\S)|\bdata:(?=\w+/)){_ADDRESS}+",
    re.IGNORECASE,
)
_LABEL = r"\[((?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500})\]"
_INLINE = re.compile(
    rf"(!?){_LABEL}\(\s{{0,9}}<?((?:[^\s()<>]|\([^\s()]{{0,200}}\)){{0,4000}})>?(?:\s[^()]{{0,300}})?\)"
)
_DEFINITION = re.compile(
    r"^ {0,3}\[([^\[\]\n]{1,200})\]:[ \t]{0,9}<?([^\s>]*[:/.][^\s>]+)>?(?: +[\"'(].*)?$\n?", re.MULTILINE
)
_REFERENCE = re.compile(rf"(!?){_LABEL}\[([^\[\]]{{0,200}})\]")
_AUTOLINK = re.compile(r"<([a-zA-Z][\w+.-]{1,31}:[^\s<>]{0,4000}|[^\s<>@]{1,64}@[^\s<>]{1,255})>")
_TAG = re.compile(
    r"</?(?:a|img|image|iframe|script|link|video|audio|source|object|embed|form|svg|meta|style)\b[^<>]{0,4000}>",
    re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"((?<![`\\])`[^`\n]{1,500}`(?!`))")
_TRAILING = ".,;:!?'*_’”"
_GONE = "\x00"


def code_lines(text: str) -> set[int]:
    """The numbers of the lines that a Markdown reader shows as code."""
    blocks = (token.map for token in _PARSER.parse(text) if token.type in ("fence", "code_block") and token.map)
    return {line for start, end in blocks for line in range(start, end)}


def addresses(text: str) -> list[str]:
    likely = " ".join(word for word in text.split() if ":" in word or "." in word[:-1])
    return [match[0].rstrip(_TRAILING) for match in _BARE.finditer(likely)]


def without_addresses(text: str) -> str:
    """Each link's label, with nothing of where it leads."""
    return _clean(text, frozenset(), {})


def without_invented_links(text: str, known: Collection[str]) -> str:
    """An unknown link keeps its label. An image always goes, since showing it would fetch it."""
    allowed = frozenset(map(_canonical, known))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(_GONE, "")
    targets = {label.lower(): address for label, address in _DEFINITION.findall(text)}
    code = code_lines(text)
    blocks: list[tuple[bool, list[str]]] = []
    for number, line in enumerate(text.split("\n")):
        if not blocks or blocks[-1][0] != (number in code):
            blocks.append((number in code, []))
        blocks[-1][1].append(line)
    cleaned = "\n".join(
        "\n".join(lines) if is_code else _outside_code("\n".join(lines), allowed, targets) for is_code, lines in blocks
    )
    if _leads_elsewhere(cleaned, allowed):
        # Syntax too odd for the patterns above is shown as the text that it is.
        cleaned = re.sub(r"(?<!\\)((?:\\\\){0,99})([(:](?<=\].)|<)", r"\1\\\2", _BARE.sub("", cleaned))
    return cleaned if cleaned == text else cleaned.rstrip()


def _canonical(address: str) -> str:
    """The scheme, "www." and a closing slash do not make another page. A query or a fragment could carry data."""
    host, _, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", unquote(html.unescape(address))).partition("/")
    return f"{host.lower()}/{path}".rstrip("/")


def _outside_code(text: str, allowed: frozenset[str], targets: dict[str, str]) -> str:
    spans: list[str] = []

    def hide(match: re.Match[str]) -> str:
        spans.append(match[0])
        return f"\ue000{len(spans) - 1}\ue001"

    text = _clean(_CODE_SPAN.sub(hide, re.sub("[\ue000\ue001]", "", _DEFINITION.sub("", text))), allowed, targets)
    return re.sub("\ue000(\\d+)\ue001", lambda match: spans[int(match[1])], text)


def _clean(text: str, allowed: frozenset[str], targets: dict[str, str]) -> str:
    def link(image: str, label: str, address: str) -> str:
        if image:
            return _GONE
        if _canonical(address) in allowed:
            return f"[{_INLINE.sub(inline, label)}]({address})"
        return f"[{label}]" if label.isdecimal() else _INLINE.sub(inline, label)

    def inline(match: re.Match[str]) -> str:
        return link(*match.groups())

    def reference(match: re.Match[str]) -> str:
        address = targets.get((match[3] or match[2]).lower())
        return match[0] if address is None or match[2].isdecimal() else link(match[1], match[2], address)

    def bare(match: re.Match[str]) -> str:
        address = match[0].rstrip(_TRAILING)
        return match[0] if _canonical(address) in allowed else _GONE + match[0][len(address) :]

    text = _INLINE.sub(inline, _REFERENCE.sub(reference, _TAG.sub("", text)))
    text = _AUTOLINK.sub(lambda match: match[0] if _canonical(match[1]) in allowed else _GONE, text)
    return re.sub(rf" ?\({_GONE}\)| ?{_GONE}", "", _BARE.sub(bare, text))


def _leads_elsewhere(text: str, allowed: frozenset[str]) -> bool:
    """The parser's own view of what is left."""
    return any(
        child.type == "image" or (child.type == "link_open" and _canonical(str(child.attrs["href"])) not in allowed)
        for token in _PARSER.parse(text)
        for child in token.children or ()
    )
