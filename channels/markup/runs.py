"""Formatted text as a flat row of runs. Each carries all its styles, so any stretch of the row can be written alone."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from core.markup import printable

Emphasis = Literal["bold", "italic", "strike"]

GAP = "\u200b"
"""Has no width, and parts characters that a service would read as one marker."""

_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_UNSHOWN = re.compile("[\u061c\u200e\u200f\ud800-\udfff]")
_VISIBLE = re.compile("[^\\s\xad\u180e\u200b-\u200d\u2060-\u2064\u2800\u3164\ufe00-\ufe0f\ufeff\ufffc]")


class Look(NamedTuple):
    kind: Literal["text", "code", "block", "bullet", "address", "title"] = "text"
    """A block is a code block. An address is a link that shows itself, and a title is one that does not."""
    emphasis: frozenset[Emphasis] = frozenset()
    """Only text has any: markers next to an address or around code are where the services go wrong."""
    quoted: bool = False
    heading: int = 0
    link: str = ""
    language: str = ""


class Run(NamedTuple):
    text: str
    look: Look = Look()


@dataclass(frozen=True)
class Dialect:
    """A service's markup."""

    limit: int
    """No message shows more characters than this."""
    write: Callable[[Sequence[Run]], str]
    load: Callable[[str], float]
    """The share of one message that some markup takes."""
    can_label: Callable[[str], bool]
    """Whether a text can stand for a link."""


def cleaned(text: str) -> str:
    """With one kind of line end, and no character that controls or turns the text around it."""
    return text if text.isprintable() else _UNSHOWN.sub("", printable(_LINE_END.sub("\n", text)))


def is_blank(text: str) -> bool:
    return not _VISIBLE.search(text)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def merged(runs: Iterable[Run]) -> list[Run]:
    """Neighbours that look alike become one, so that a writer sees all that it must escape together."""
    result: list[Run] = []
    for look, group in groupby((run for run in runs if run.text), lambda run: run.look):
        alike = list(group)
        result.extend(alike if look.link or len(alike) == 1 else [Run("".join(run.text for run in alike), look)])
    return result


def margins(text: str) -> tuple[str, str, str]:
    """The space before, the rest, and the space after. Markers go around the rest."""
    return text.partition(text.strip()) if text.strip() else (text, "", "")


def with_quotes(runs: Sequence[Run], write: Callable[[list[Run]], str], quote: Callable[[str], str]) -> str:
    """Writes each stretch of runs, and passes the quoted ones through `quote`."""
    stretches = groupby(runs, lambda run: run.look.quoted)
    return "".join(quote(write(list(stretch))) if quoted else write(list(stretch)) for quoted, stretch in stretches)
