"""Finds out how a page's bytes spell its text, when it says so, says nothing, or says something false."""

import codecs
import re
from collections.abc import Iterator

from core.encoding import encoding_of

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_DECLARATION = re.compile(
    rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s{0,9}=["'\s]{0,9}([\w-]{1,30})""", re.I
)
_DECLARED_WITHIN = 16_384
_SAMPLE_BYTES = 50_000
_FOREIGN_RUN = re.compile(rb"[^<>\x80-\xff]{0,60}[\x80-\xff][^<>]{0,1000}")
_HIGH_BYTES = bytes(range(128, 256))
_WORD_OF_HIGH_BYTES = re.compile(rb"[\x80-\xff]{4,}")
_WESTERN = "cp1252"

_LABELS = {"windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "x-gbk": "gbk", "iso-8859-8-i": "cp1255"}
# Pages that name the first use the second, and browsers go along with it.
_SUPERSETS = {
    "ascii": _WESTERN,
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": _WESTERN,
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "tis-620": "cp874",
}
_LANGUAGE = re.compile(rb"""<html[^<>]{0,300}?lang=["']?([a-z]{2})\b""", re.IGNORECASE)
_LATIN_BY_LANGUAGE = {
    **dict.fromkeys((b"cs", b"hr", b"hu", b"pl", b"ro", b"sk", b"sl"), "cp1250"),
    **dict.fromkeys((b"et", b"lt", b"lv"), "cp1257"),
    b"tr": "cp1254",
}
_GUESSES = [*(f"cp{n}" for n in (*range(1250, 1258), 874, 932, 949)), "big5", "euc_jp", "gb18030", "koi8_r"]
# Python has codecs, such as punycode and unicode_escape, that no page should get to choose.
_OF_THE_WEB = ("big5", "cp8", "cp9", "cp125", "euc_", "gb", "iso2022_jp", "iso8859", "koi8", "mac-", "utf-8", "utf-16")


def decode(content: bytes, charset: str | None, *, markup: bool = False) -> str:
    """`charset` is the server's word. With `markup`, the document's own declaration is heard too."""
    if content.startswith(_MARKS):
        return content.decode(encoding_of(content[:4]), "replace")
    declared = list(_declared(content, charset, markup))
    if (wide := encoding_of(content[:4])).startswith("utf-16"):
        return content.decode(wide, "replace")
    if declared and declared[0].startswith("iso2022"):
        return content.decode(declared[0], "replace")

    # Other encodings are hardly ever valid UTF-8 by chance, so that beats any label. A few stray bytes may remain.
    text = content.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - content.count("\ufffd".encode())
    if damaged * 4 <= len(text) - len(text.encode("ascii", "ignore")):
        return text

    # Latin-1 is what servers say when nobody told them, so any other label goes first.
    for encoding in sorted(declared, key=lambda name: name == _WESTERN):
        if not encoding.startswith("utf") and (encoding != _WESTERN or _looks_western(content)):
            text = content.decode(encoding, "replace")
            if text.count("\ufffd") * 50 <= damaged:
                return text
    return content.decode(_guess(content), "replace")


def _declared(content: bytes, charset: str | None, markup: bool) -> Iterator[str]:
    inner = _DECLARATION.search(content[:_DECLARED_WITHIN]) if markup else None
    for label in filter(None, (charset, inner and inner[1].decode())):
        try:
            name = codecs.lookup(_LABELS.get(label.lower(), label)).name
        except (LookupError, ValueError):
            continue
        if (name := _SUPERSETS.get(name, name)).startswith(_OF_THE_WEB):
            yield name


def _sample(content: bytes) -> bytes:
    """The text that is not ASCII. Tags and scripts would drown it."""
    return b" ".join(_FOREIGN_RUN.findall(content[:500_000])[:500])[:_SAMPLE_BYTES]


def _looks_western(content: bytes) -> bool:
    """In Latin scripts accented letters stand among plain ones. In others, whole words are of high bytes."""
    high = len(content) - len(content.translate(None, _HIGH_BYTES))
    return sum(map(len, _WORD_OF_HIGH_BYTES.findall(content))) * 3 < high


def _guess(content: bytes) -> str:
    from charset_normalizer import from_bytes

    if (language := _LANGUAGE.search(content[:_DECLARED_WITHIN])) and language[1].lower() in _LATIN_BY_LANGUAGE:
        return _LATIN_BY_LANGUAGE[language[1].lower()]
    matches = from_bytes(_sample(content), cp_isolation=_GUESSES, preemptive_behaviour=False)
    best = matches.best()
    if best is None:
        return _WESTERN
    # The Latin code pages are hard to tell apart, and the Western one is by far the commonest.
    western = next((match for match in matches if _WESTERN in match.could_be_from_charset), None)
    if western and _looks_western(content) and western.chaos <= best.chaos + 0.1:
        return _WESTERN
    return best.encoding
