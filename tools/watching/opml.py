"""A list of feeds, as feed readers export it."""

import re
from dataclasses import dataclass

from lxml import etree

from core.errors import InputError
from tools.plain import MAX_TITLE_CHARS, plain_line
from tools.web import is_web_url, normalise

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)")
_VALUE = re.compile(r'="[^"]{0,8000}"')
_FEED_SCHEME = re.compile(r"^feed:(?://|(?=http))", re.IGNORECASE)


@dataclass(frozen=True)
class Subscriptions:
    titles: dict[str, str]
    """By address."""
    unusable: int
    damaged: bool


def subscriptions_in(text: str, name: str) -> Subscriptions:
    if "<!ENTITY" in text.upper():
        raise InputError(f"{name} declares XML entities, which I don't read. Export it again from your feed reader.")
    if not (start := re.search(r"<opml\b", text, re.IGNORECASE)):
        raise InputError(f"{name} is not OPML. Export your subscriptions from your feed reader, and give me that file.")
    mended = _VALUE.sub(
        lambda value: value[0].replace("<", "&lt;"), _BARE_AMPERSAND.sub("&amp;", text[start.start() :])
    )
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(mended.encode(errors="replace"), parser)
    titles: dict[str, str] = {}
    unusable = 0
    for outline in () if root is None else root.iter(etree.Element):
        fields = {key.lower(): value.strip() for key, value in outline.items()}
        address = _FEED_SCHEME.sub(lambda scheme: "https://" * ("/" in scheme[0]), fields.get("xmlurl", ""))
        if is_web_url(address := address.replace(" ", "%20")):
            titles.setdefault(
                normalise(address), plain_line(fields.get("text") or fields.get("title"), MAX_TITLE_CHARS)
            )
        elif address:
            unusable += 1
    if not titles:
        raise InputError(f"{name} lists no feed: none of its outlines has an xmlUrl with a web address.")
    return Subscriptions(titles, unusable, damaged=len(parser.error_log) > 0)
