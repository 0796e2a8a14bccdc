"""Discord's Markdown, in which a backslash does nothing within code, an address or a link's label."""

import re
from collections.abc import Sequence
from itertools import groupby

from channels.markup.runs import GAP, Dialect, Run, margins, utf16_length, with_quotes

_LIMIT = 2000
_MARKERS = {"strike": "~~", "bold": "**", "italic": "*"}
_SYNTAX = re.compile(r"[\\*_~`\[\]<]|\|(?![^|])|:(?=//|[\w+-]{1,40}:)")
_BLOCK_START = re.compile(r"^([^\S\n]*(?:\d+(?=\.(?!\S))|(?=[#>-])))", re.MULTILINE)
_PING = re.compile(r"@(?=everyone|here|[!&]?\d)")
"""A backslash changes how these look, but not whom they call."""
_TICKS = re.compile("`(?=`)")
_TRIPLE_TICKS = re.compile("``(?=`)")
_BULLETS = str.maketrans("•◦", "--")


def _write(runs: Sequence[Run]) -> str:
    return with_quotes(runs, _with_headings, lambda text: "> " + text.replace("\n", "\n> "))


def _with_headings(runs: list[Run]) -> str:
    written = []
    for level, stretch in groupby(runs, lambda run: run.look.heading):
        pieces = [""]
        for piece in map(_styled, stretch):
            touching = piece[0] in "*~" and pieces[-1].endswith(piece[0])
            pieces.append(GAP + piece if touching else piece)
        text = "".join(pieces)
        if level and text.strip():
            # Discord would take the last character of "C#" for the heading's end.
            text = f"{'#' * min(level, 3)} {text}{GAP if text.rstrip().endswith('#') else ''}"
        written.append(text)
    return "".join(written)


def _styled(run: Run) -> str:
    text, look = run
    if text.isspace():
        return text
    match look.kind:
        case "block":
            return f"```{look.language}\n{_TRIPLE_TICKS.sub(f'``{GAP}', text)}\n```"
        case "code":
            return _code(text)
        case "bullet":
            return text.translate(_BULLETS)
        case "address":
            return f"<{text}>"  # The brackets mark its end, and keep a preview away.
        case "title":
            return f"[{text}](<{look.link}>)"
    if not look.emphasis:
        return _escaped(text)
    markers = "".join(marker for style, marker in _MARKERS.items() if style in look.emphasis)
    return "\n".join(
        f"{before}{markers}{_escaped(rest)}{markers[::-1]}{after}" if rest else before
        for before, rest, after in map(margins, text.split("\n"))
    )


def _code(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    before, after = " " * text.lstrip(" ").startswith("`"), " " * text.endswith("`")
    return f"``{before}{_TICKS.sub(f'`{GAP}', text)}{after}``"


def _escaped(text: str) -> str:
    text = _SYNTAX.sub(lambda match: "\\" + match[0], text)
    text = _BLOCK_START.sub(lambda match: match[0] + "\\", text)
    return _PING.sub(f"@{GAP}", text)


DISCORD = Dialect(
    _LIMIT, _write, load=lambda markup: utf16_length(markup) / _LIMIT, can_label=lambda label: _escaped(label) == label
)
