"""Plain requests to keep something."""

import re

from nodes.state import Situation
from tools.web import urls_in

_THING = r"(?:attachment|document|doc|file|pdf|photo|picture|image|recording|spreadsheet|page|article|folder|video)s?"
ATTACHED = re.compile(
    rf"(?:this|that|these|those|it|them)(?: {_THING})?|(?:the )?(?:attached )?{_THING}|attached", re.I
)
BOOKMARKS = re.compile(r"(?:all )?(?:my |the )?(?:firefox |browser )?bookmarks(?: from firefox)?", re.IGNORECASE)

_MAX_CHARS = 2000
_LIBRARY = r"(?:to|in|into) (?:your|my|the|our) (?:library|knowledge base)"
_STORING = r"(?:add|put|save|read|import|ingest|store|keep|load|file)"
_INTO_LIBRARY = re.compile(rf"{_STORING} (?:(.+?) )?{_LIBRARY}(?::? (.+))?", re.IGNORECASE)
_INGEST = re.compile(r"(?:ingest|import|index|read in):? (.+)", re.IGNORECASE)
_KEEP = re.compile(r"(keep|save|store|remember) (.+?)(?: for (?:later|me|reference))?", re.IGNORECASE)
_INTRODUCED = re.compile(rf"(?:(?:this|the|my) )?(?:{_THING}|this|link|url|everything in):? (?:at |in )?(?=\S)", re.I)
_SOURCE = re.compile(
    r"(?:https?://|file:/|www\.)\S+|(?:~|\.{1,2})?/[^\s/].*|[\"“'].*[/.].*[\"”']|[\w.-]+/\S*"
    r"|\S+\.(?:pdf|docx?|html?|md|markdown|txt|[ct]sv|json|sqlite|png|jpe?g|webp|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r",? (?:and|then) (?:then )?(?:tell|summari[sz]e|show|explain|what|say)\b", re.IGNORECASE)
_PLEASE = re.compile(r",? (?:please|thanks|thank you)$", re.IGNORECASE)


def heard(text: str, situation: Situation) -> dict[str, str] | None:
    if len(text) > _MAX_CHARS or _GOES_ON.search(text):
        return None
    text = _PLEASE.sub("", " ".join(text.split()).rstrip(".!? "))
    if found := _INTO_LIBRARY.fullmatch(text):
        source = _named(found[2] or found[1] or "") or (not found[2] and _at_hand(found[1] or "this", situation))
    elif found := _INGEST.fullmatch(text):
        # "import os/path" is somebody's code.
        is_plain = text.lower().startswith("ingest") or BOOKMARKS.fullmatch(found[1]) or found[1][0] in "/~"
        source = is_plain and (_named(found[1]) or _at_hand(found[1], situation))
    elif found := _KEEP.fullmatch(text):
        source = bool(situation.carriers and ATTACHED.fullmatch(found[2])) and "attachment"
    else:
        return None
    return {"source": source} if source else None


def _named(words: str) -> str | None:
    if BOOKMARKS.fullmatch(words):
        return "bookmarks"
    if introduced := _INTRODUCED.match(words):
        words = words[introduced.end() :]
    return words if _SOURCE.fullmatch(words) else None


def _at_hand(words: str, situation: Situation) -> str | None:
    """What "this" stands for: a file that was sent, or else the one address in the owner's last message."""
    if not ATTACHED.fullmatch(words):
        return None
    said = [turn.text for turn in situation.history if turn.role == "user"]
    links = urls_in(said[-1]) if said and not situation.carriers else []
    return links[0] if len(links) == 1 else "attachment"
