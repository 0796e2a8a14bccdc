"""Telegram's HTML. One unknown tag or bare `<` would cost the whole message."""

import re
from collections.abc import Sequence
from html import escape, unescape

from channels.markup.runs import Dialect, Run, utf16_length, with_quotes

_LIMIT = 4096
_MAX_BYTES = 32768
_MAX_ENTITIES = 100
"""Past this, Telegram is known to drop styles and links without a word."""
_TAGS = {"bold": "b", "italic": "i", "strike": "s"}
_TAG = re.compile("<[^>]*>")
_DETECTED = re.compile(r"(?<!\w)@\w+|\b(?:tg|ton|tonsite|ftp)://\S+", re.ASCII | re.IGNORECASE)
"""Mentions and links that Telegram would make by itself, except in code."""


def _write(runs: Sequence[Run]) -> str:
    return with_quotes(runs, lambda stretch: "".join(map(_styled, stretch)), "<blockquote>{}</blockquote>".format)


def _styled(run: Run) -> str:
    look, text = run.look, escape(run.text, quote=False)
    if look.link:
        return f'<a href="{escape(look.link, quote=False)}">{text}</a>'
    if look.kind == "code":
        return f"<code>{text}</code>"
    if look.language:
        return f'<pre><code class="language-{look.language}">{text}</code></pre>'
    if look.kind == "block":
        return f"<pre>{text}</pre>"
    text = _DETECTED.sub(lambda match: f"<code>{match[0]}</code>", text)
    for style, tag in _TAGS.items():
        if style in look.emphasis or (style == "bold" and look.heading):
            text = f"<{tag}>{text}</{tag}>"
    return text


def shown(markup: str) -> str:
    """Its words, which are what Telegram's limits count."""
    return unescape(_TAG.sub("", markup))


def _load(markup: str) -> float:
    length = utf16_length(shown(markup))
    return max(length / _LIMIT, len(markup.encode()) / _MAX_BYTES, markup.count("</") / _MAX_ENTITIES)


TELEGRAM = Dialect(_LIMIT, _write, _load, can_label=lambda _: True)
