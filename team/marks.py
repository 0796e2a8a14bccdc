"""The hidden first line of each post, by which the team knows what it has done. A mark is `agent:kind:detail`.

Only the first line counts, and the team always writes that itself. So neither an agent's text nor a person's
quotation of a post can pass for a mark.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from core.errors import TooLargeError

MAX_MARK_CHARS = 5000
_LINE = re.compile(r"<!-- penny-team((?: [\w:%.~-]+)*) -->(?:\r?\n|\Z)", re.ASCII)


def marked(text: str, marks: Iterable[str]) -> str:
    written = "".join(f" {quote(mark, safe=':').replace('--', '-%2D')}" for mark in marks if mark)
    if len(written) > MAX_MARK_CHARS:
        raise TooLargeError(f"A post's marks may take {MAX_MARK_CHARS:,} characters. Use fewer or shorter ones.")
    return f"<!-- penny-team{written} -->\n\n{text}".rstrip()


def is_marked(body: str) -> bool:
    return bool(_LINE.match(body))


def unmarked(body: str) -> tuple[str, tuple[str, ...]]:
    """A post's text, and its marks."""
    if not (line := _LINE.match(body)):
        return body, ()
    return body[line.end() :].lstrip("\r\n"), tuple(map(unquote, line[1].split()))


def details(marks: Iterable[str], kind: str) -> list[str]:
    """The detail of each mark of one kind, such as `worker:ci`."""
    return [mark.removeprefix(f"{kind}:") for mark in marks if mark.startswith(f"{kind}:")]
