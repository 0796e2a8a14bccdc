"""Keeps other people's text as text inside Penny's Markdown, and in a terminal."""

import re

_SYNTAX = re.compile(r"[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w{1,32};)")
_BLOCK_START = re.compile(r"^([ \t]{0,3})([#>]|[=-](?=[=-]))", re.MULTILINE)
_CITATION = re.compile(r" ?(?<!\\)\[\d{1,2}\]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    """Markdown that shows as `text`."""
    return _BLOCK_START.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", text))


def aside(text: str) -> str:
    """A remark about an answer, as opposed to a part of it."""
    return f"_{escape(' '.join(text.split()))}_"


def uncited(written: str) -> str:
    """Without its source numbers."""
    return _CITATION.sub("", written)


def printable(text: str) -> str:
    """Without the characters by which a page could steer a terminal, or turn a line around."""
    return _CONTROLS.sub("", text)


def verbatim(text: str) -> str:
    """A code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
