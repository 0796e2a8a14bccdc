"""The styled text of signal-cli-rest-api, which deletes every marker that it meets, even in an address."""

import re
from collections.abc import Sequence

from channels.markup.runs import GAP, Dialect, Run, margins, with_quotes

_LIMIT = 2000
"""In UTF-8 bytes. A longer text would go as an attachment."""
_MARKERS = {"bold": "**", "strike": "~", "italic": "*"}
_ESCAPES = str.maketrans({marker: f"\\{marker}" for marker in "*~`|"})
_LINE_START = re.compile("^", re.MULTILINE)


def _write(runs: Sequence[Run]) -> str:
    return with_quotes(runs, _styled, lambda text: _LINE_START.sub("│ ", text))


def _styled(runs: list[Run]) -> str:
    pieces = [""]
    after_marker = False
    for run in runs:
        for piece, is_marker in _pieces(run):
            # A backslash would escape a marker, and asterisks that touch would be read as another.
            touching = pieces[-1].endswith("*") and piece.startswith(("*", "\\*"))
            if (touching and (is_marker or after_marker)) or (is_marker and pieces[-1].endswith("\\")):
                pieces.append(GAP)
            pieces.append(piece)
            after_marker = is_marker
    return "".join(pieces)


def _pieces(run: Run) -> list[tuple[str, bool]]:
    """Its text and its markers, and which is which."""
    look, text = run.look, run.text.translate(_ESCAPES)
    if look.kind in ("code", "block"):
        return [("`", True), (text, False), ("`", True)]
    styles = look.emphasis | {"bold"} if look.heading and not look.link else look.emphasis
    if not styles or text.isspace():
        return [(text, False)]
    before, rest, after = margins(text)
    markers = [(marker, True) for style, marker in _MARKERS.items() if style in styles]
    return [piece for piece in [(before, False), *markers, (rest, False), *markers[::-1], (after, False)] if piece[0]]


SIGNAL = Dialect(_LIMIT, _write, load=lambda markup: len(markup.encode()) / _LIMIT, can_label=lambda _: False)
