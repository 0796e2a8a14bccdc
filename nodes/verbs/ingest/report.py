"""What the owner is told."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from core.evidence import library_address
from core.markup import aside, escape
from core.messages import Answer, Source
from core.text import counted
from memory.schema.library import DocumentRow
from tools.verbs import Outcome

_LISTED = 20
_NAMED = 3


class Kept(NamedTuple):
    document: DocumentRow
    status: Literal["added", "updated", "unchanged"]
    passages: int = 0
    """Those that were stored now."""
    remark: str = ""


def report(kept: Sequence[Kept], left_out: Sequence[tuple[str, str]]) -> Outcome:
    """It cites what it names, so that "summarise it" finds the document, and no query is written with it in view."""
    named = kept[:_NAMED]
    sources = [
        Source(n=n, url=library_address(row.id, row.source), title=row.title, quotes=[], kind="library")
        for n, (row, *_) in enumerate(named, 1)
    ]
    blocks = [_one(kept[0])] if len(kept) == 1 and not left_out else _many(kept, left_out)
    documents = [
        {"id": row.id, "title": row.title, "source": row.source, "status": status, "passages": count, "remark": remark}
        for row, status, count, remark in kept
    ]
    data = {"documents": documents, "left_out": [{"name": name, "reason": why} for name, why in left_out]}
    return Outcome(answer=Answer(text="\n\n".join(filter(None, blocks)), sources=sources), data=data)


def _one(kept: Kept) -> str:
    title = f"“{escape(kept.document.title)}”"
    if kept.status == "unchanged":
        return f"{title} is already in my library, and has not changed."
    if kept.document.kind == "bookmarks":
        return f"I now know {counted(kept.passages, 'bookmark')}: titles, addresses, folders and tags. I opened none."
    done = f"Added {title} to" if kept.status == "added" else f"Updated {title} in"
    said = f"{done} my library: {counted(kept.passages, 'passage')}."
    return f"{said}\n\n{aside(kept.remark)}" if kept.remark else said


def _many(kept: Sequence[Kept], left_out: Sequence[tuple[str, str]]) -> list[str]:
    tally = ", ".join(f"{count:,} {status}" for status, count in Counter(each.status for each in kept).items())
    return [
        f"I read {counted(len(kept), 'document')} for my library: {tally}." if kept else "I could keep nothing.",
        _listed("Kept in part", [(each.document.title, each.remark) for each in kept if each.remark]),
        _listed("Left out", left_out),
    ]


def _listed(heading: str, items: Sequence[tuple[str, str]]) -> str:
    lines = [f"- {escape(name)}: {escape(why)}" for name, why in items[:_LISTED]]
    lines += [f"- and {len(items) - _LISTED:,} more"] * (len(items) > _LISTED)
    return f"{heading}:\n\n" + "\n".join(lines) if items else ""
