"""What was recalled, for the owner to read."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from core.evidence import shown_address
from core.markup import aside, escape, uncited
from core.text import excerpt, shorten
from memory.layers import Item, Wanted
from nodes.grounding.markdown import plain
from nodes.history.wording import shown

_SHOWN_CHARS = 300
_LABELS = {
    "decision": "you decided",
    "thread": "open thread",
    "fact": "about you",
    "insight": "about you",
    "like": "you like",
    "dislike": "you dislike",
    "profile": "Your profile",
    "message": "you said",
    "reply": "I said",
    "page": "I read",
    "thought": "I thought about",
    "passage": "in",
    "note": "a note saved by",
}


def scope(wanted: Wanted, layers: Sequence[str]) -> str:
    """The request as it was understood. `layers` are those that it named."""
    parts = [
        f"for “{shorten(wanted.query, 120)}”" if wanted.query else "",
        f"in {', '.join(layers)}" if layers else "in my memory",
        f"under #{wanted.project}" if wanted.project else "",
        f"since {_moment(wanted.start)}" if wanted.start else "",
        f"until {_moment(wanted.end, is_end=True)}" if wanted.end else "",
    ]
    return " ".join(filter(None, parts))


def listing(items: Sequence[Item], wanted: Wanted, asked: str, *, has_more: bool) -> str:
    if not items:
        return escape(f"I found nothing {asked}.")
    opening = escape(f"{'Best matches' if wanted.query else 'The newest'} {asked}:")
    lines = "\n".join(_line(item, wanted) for item in items)
    return "\n\n".join([opening, lines, *[aside("There is more. Narrow it by words, #project or date.")] * has_more])


def _line(item: Item, wanted: Wanted) -> str:
    label = _LABELS[item.kind]
    if item.title:
        label = f"{shown(item.title)} said" if item.kind in ("message", "reply") else f"{label} “{shown(item.title)}”"
    text = item.text
    if item.kind in ("reply", "thought"):
        text = "\n".join(plain(line.lstrip("#> ")) for line in uncited(text).splitlines())
    line = f"{label}: {shown(excerpt(text, wanted.terms, _SHOWN_CHARS), _SHOWN_CHARS)}"
    if item.reason:
        line += f", because {shown(item.reason.removeprefix('because '))}"
    if item.project and not wanted.project:
        line += f" (#{shown(item.project)})"
    if (address := shown_address(item.source or "")).startswith("http"):
        line += f" ({escape(address)})"
    return f"- **{_day(item.time)}**, {line}" if item.time else f"- {line}"


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _moment(moment: datetime, *, is_end: bool = False) -> str:
    if moment.time() == time():
        return _day(moment - timedelta(days=is_end))
    return f"{_day(moment)}, {moment:%H:%M}"
