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
_READ_AND_KEEP = re.compile(r"read (.+?),? and (?:keep|remember|save) it(?: for later)?", re.IGNORECASE)
_INTRODUCED = re.compile(
    rf"(?:(?:this|the|my) )?(?:{_THING}|this|link|url|bookmarks|everything(?= in)):? (?:at |in |from )?(?=\S)", re.I
)
_LABELLED = re.compile(r"(.+?),? (?:(?:under |as )?#|(?:under|into|for|in) (?:the )?project #?)([^\W\d][\w-]*)", re.I)
_ENDS_AS_A_FILE = re.compile(r"\S+|.*\.\w{2,8}")
_SOURCE = re.compile(
    r"(?:https?://|file:/|www\.)\S+|(?:~|\.{1,2})?/[^\s/].*|[\"“'].*[/.].*[\"”']|[\w.-]+/(?!(?-i:[A-Z]+)$)\S*"
    r"|\S+\.(?:pdf|docx?|html?|md|markdown|txt|[ct]sv|json|sqlite|png|jpe?g|webp|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r",? (?:and|then) (?:then )?(?:tell|summari[sz]e|show|explain|what|say)\b", re.IGNORECASE)
_PLEASE = re.compile(r",? (?:please|thanks|thank you)$", re.IGNORECASE)


def heard(text: str, situation: Situation) -> dict[str, str] | None:
    if len(text) > _MAX_CHARS or _GOES_ON.search(text):
        return None
    text = _PLEASE.sub("", " ".join(text.split()).rstrip(".!? "))
    label = {}
    if labelled := _LABELLED.fullmatch(text):
        text, label = labelled[1], {"project": labelled[2]}
    if found := _INTO_LIBRARY.fullmatch(text):
        source = _named(found[2] or found[1] or "") or (not found[2] and _at_hand(found[1] or "this", situation))
    elif found := _INGEST.fullmatch(text):
        is_plain = text.lower().startswith("ingest") or _is_a_document(found[1])
        source = is_plain and (_named(found[1]) or _at_hand(found[1], situation))
    elif found := _READ_AND_KEEP.fullmatch(text):
        source = _named(found[1])
    elif found := _KEEP.fullmatch(text):
        source = bool(situation.carriers and ATTACHED.fullmatch(found[2])) and "attachment"
    else:
        return None
    return {"source": source} | label if source else None


def _is_a_document(words: str) -> bool:
    """What is "imported" may also be somebody's code, or a list of feeds to watch."""
    if not (source := _named(words)) or source.lower().endswith(".opml"):
        return False
    return source == "bookmarks" or (source[0] in "/~" and bool(_ENDS_AS_A_FILE.fullmatch(source)))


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
