"""Makes plain values of what strangers wrote: text with nothing invisible in it, and dates."""

import html
import re
import unicodedata
from datetime import date

from core.text import shorten

MAX_TITLE_CHARS = 200

# Controls, zero-width and direction marks, fillers, lone surrogates, and the tag characters and variation
# selectors in which a whole message can be spelled unseen.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e0fff]"
)
# A single joiner is spelling in Persian, the Indic scripts and emoji. Anywhere else it only hides something.
_JOINER = re.compile("(?<![\u0600-\u0dff\u2600-\u27bf\U0001f000-\U0001faff])[\u200c\u200d]")
# Normalising takes time by the square of the accents that are piled on one letter.
_PILE = re.compile(r"([^\w\s\x00-\x7f]{30})[^\w\s\x00-\x7f]+")
_BREAK_TAG = re.compile(r"</?(?:br|p|li|div|h[1-6])\b[^<>]{0,300}>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|mark|small|font|img|ul|ol|su[bp])(?:\s[^<>]{0,500})?>", re.I)
_ISO_DATE = re.compile(r"\s*(\d{4})([-/.]?)(\d\d)\2(\d\d)(?!\d)")
_FIRST_YEAR = 1990  # Anything earlier is a placeholder, such as 1970 or 0001.


def visible(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", _PILE.sub(r"\1", _JOINER.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def plain_line(value: object, limit: int) -> str:
    """A field that should be plain text, but may hold HTML, be far too long, or be no text at all."""
    if not isinstance(value, str):
        return ""
    text = _INLINE_TAG.sub("", _BREAK_TAG.sub(" ", html.unescape(value[: min(limit * 4, 4000)])))
    return shorten(one_line(text), limit)


def iso_date(value: object) -> date | None:
    """The day with which a timestamp begins."""
    if not isinstance(value, str) or not (match := _ISO_DATE.match(value)):
        return None
    try:
        day = date(int(match[1]), int(match[3]), int(match[4]))
    except ValueError:
        return None
    return day if day.year >= _FIRST_YEAR else None
