"""Makes an agent's text harmless on GitHub, where mere words can summon people, load images and close issues.

A zero-width space breaks each such spell and leaves its look alone. The board takes it out again when it reads.
"""

import re

from core.settings import Settings
from core.text import shorten
from tools.plain import one_line, visible
from tools.redaction import without_secrets

MAX_POST_CHARS = 60_000
"""GitHub takes 65,536, and the marks need room."""
MAX_TITLE_CHARS = 256

_BREAK = "\\g<0>\u200b"
_CUT = "\n\n[Cut here: the rest is too long for GitHub.]"
# A mention, an image, a tag, and an entity, which could spell any of them.
_ACTIVE = re.compile(r"(?<![A-Za-z0-9])@(?=\S)|!(?=\[)|<(?=[A-Za-z/!?])|&(?=#?\w{1,32};)")
_DIAGRAM = re.compile(r"(?:```|~~~)[ \t]*(?=mermaid)", re.IGNORECASE)  # It can hold images, so it shows as code.
_CLOSING = re.compile(
    r"(?<![a-z])(?:clo(?=se)|fi(?=x)|re(?=solve))"
    r"(?=[a-z]{1,6}[\W_]+?(?:(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d|gh-\d|https?://\S{1,300}/(?:issues|pull)/\d))",
    re.IGNORECASE,
)


def safe_title(settings: Settings, title: str) -> str:
    line = without_secrets(settings, one_line(title))
    return shorten(_CLOSING.sub(_BREAK, _ACTIVE.sub(_BREAK, line)), MAX_TITLE_CHARS)


def safe_text(settings: Settings, text: str) -> str:
    """Closing words are broken in code too, since a squashed commit takes the description as plain text."""
    text = without_secrets(settings, re.sub(r"\r\n?", "\n", visible(text)))[: MAX_POST_CHARS + 1]
    code = _code_lines(text)
    lines = (line if number in code else _ACTIVE.sub(_BREAK, line) for number, line in enumerate(text.split("\n")))
    text = _CLOSING.sub(_BREAK, _DIAGRAM.sub(_BREAK, "\n".join(lines)))
    return text if len(text) <= MAX_POST_CHARS else text[: MAX_POST_CHARS - len(_CUT)] + _CUT


def _code_lines(text: str) -> set[int]:
    """Code that people may copy stays as it is, where every parser agrees that it is code."""
    from markdown_it import MarkdownIt

    lines = text.split("\n")
    return {
        number
        for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)
        if token.type == "fence" and token.map and lines[token.map[0]][0] in "`~"
        for number in range(*token.map)
    }
