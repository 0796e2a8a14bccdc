"""What must not be sent at all. It comes before ranking, where an error page would look very novel."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime

from memory.schema import ThoughtRow
from nodes.thinking.repeats import mentions
from nodes.thinking.rotation import STALE_AFTER
from tools.web import is_web_url, normalise

DISLIKED = "it touches on something that you dislike"

_NO_NEWS = re.compile(
    r"\W*(?:(?:\w+ )?(?:error|failed)(?: \d{3})? ?(?::|\W*$)|(?:[45]\d\d\W+|page )(?:not found|forbidden)"
    r"|access denied\W*$|just a moment\W*$|traceback \("
    r"|nothing (?:new|needs|to report)\b|no (?:new (?:results|information)|results|news|updates)(?: found)?\W*$"
    r"|(?:sorry,? )?i (?:could ?n[o'’]t|can ?n[o'’]t|can['’]t|was unable to|did ?n[o'’]t) (?:find|read|access|reach))",
    re.IGNORECASE,
)


def pages_of(thought: ThoughtRow) -> set[str]:
    return {normalise(url) for source in thought.sources if is_web_url(url := source.get("url", ""))}


def flaw(
    thought: ThoughtRow, *, now: datetime, dislikes: Sequence[str], told: Collection[str], private_allowed: bool
) -> str | None:
    """`told` are the pages that the owner has had."""
    if now - thought.time > STALE_AFTER:
        return "it is no longer fresh"
    if not (thought.title.strip() and thought.text.strip() and (pages := pages_of(thought))):
        return "it lacks a title, a text or a source"
    if _NO_NEWS.match(thought.title) or _NO_NEWS.match(thought.text):
        return "it holds no news"
    if thought.valence:
        return "you have seen it already"
    if thought.seed_kind == "like" and thought.preference_id is None:
        return "the like behind it is gone"
    if thought.seed_kind == "private" and not private_allowed:
        return "private matters are closed to me again"
    like = thought.seed if thought.preference_id else ""
    if any(mentions(dislike, like, [thought.title, thought.seed]) for dislike in dislikes):
        return DISLIKED
    return "its pages were shared before" if all(page in told for page in pages) else None
