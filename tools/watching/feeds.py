"""RSS and Atom. An item is known by its id, and also by its link and title, so no edit, date or order makes it new."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

from core.errors import FetchError
from core.text import counted
from tools.plain import MAX_TITLE_CHARS, plain_line
from tools.reading.charsets import decode
from tools.reading.reader import extracted
from tools.watching.sighting import Item, Sighting, State, mark
from tools.web import Fetched, Web, host_of, is_web_url

MAX_ITEMS = 5000

_MOST_MARKS = 4 * MAX_ITEMS
_ROOT = re.compile(r"<(?![?!])(?:\w+:)?(\w+)")
_REFERENCE = re.compile(r"&#(?:([0-9]+)|[xX]([0-9a-fA-F]+));?")
_TRACKING = re.compile(r"^https?://|[?&](?:utm_\w+|fbclid|gclid)=[^&#]*")
_FEED_LINKS = "//link[contains(@rel, 'alternate')][contains(@type, 'rss') or contains(@type, 'atom')]/@href"
_FEED_ADDRESS = re.compile(r"(?:^|[/.])(?:rss|atom|feed)(?:\.xml)?/?$", re.IGNORECASE)


@dataclass(frozen=True)
class _Entry:
    item: Item
    identity: str
    date: tuple[int, ...]


def is_feed(fetched: Fetched) -> bool:
    start = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", decode(fetched.body[:8192], fetched.charset))
    return bool((root := _ROOT.search(start)) and root[1].lower() in ("rss", "feed", "rdf"))


async def look(web: Web, url: str, before: State | None) -> Sighting:
    """At first, `url` may also be a page that links to its feed."""
    fetched = await web.fetch(url := before["feed"] if before else url)
    if before is None and not is_feed(fetched):
        fetched = await web.fetch(url := await extracted(partial(_discovered, fetched), url))
    return await read(fetched, url, before)


async def read(fetched: Fetched, url: str, before: State | None) -> Sighting:
    title, entries = await extracted(partial(_parsed, fetched), url)
    known = dict.fromkeys(before["seen"] if before else ())
    links = Counter(entry.item.url for entry in entries)
    fresh, marks = [], dict[str, None]()
    for entry in entries:
        link = _TRACKING.sub("", entry.item.url)
        identity = entry.identity or (link if links[entry.item.url] == 1 else "")
        # With no link, a title such as "Daily report" does not tell two items apart.
        own = [mark(identity)] * bool(identity) + [mark(link, entry.item.text)] * bool(link or not identity)
        if not any(each in known or each in marks for each in own):
            fresh.append(entry.item)
        marks |= dict.fromkeys(own)
    latest = f" The latest is “{entries[0].item.text}”." if entries else ""
    return Sighting(
        title or host_of(url),
        f"It has {counted(len(entries), 'item')}.{latest}",
        {"feed": url, "seen": list(marks | known)[:_MOST_MARKS]},
        url,
        headline=f"{counted(len(fresh), 'new item')}." if before and fresh else "",
        items=fresh if before else [],
        facts={"items": len(entries)},
        feed=url,
    )


def _discovered(page: Fetched) -> str:
    from tools.reading.html import parse

    tree = parse(decode(page.body, page.charset, markup=True), host := host_of(page.url))
    linked = [*tree.xpath(_FEED_LINKS), *filter(_FEED_ADDRESS.search, tree.xpath("//a/@href"))]
    if found := next(filter(None, (_absolute(page.url, link) for link in linked)), None):
        return found
    raise FetchError(f"That page of {host} is no feed, and links to none. Give the feed's address, or watch the page.")


def _parsed(fetched: Fetched) -> tuple[str, list[_Entry]]:
    """The title, and the entries, newest first."""
    import feedparser

    host = host_of(fetched.url)
    if not is_feed(fetched):
        raise FetchError(f"{host} sent something else in place of the feed. Check the address in a browser.")
    # Without its prolog it declares no entity. A stream, since feedparser would try bytes as a file's name.
    text = _REFERENCE.sub(_sound, decode(fetched.body, fetched.charset, markup=True))
    root = re.search(r"(?i)<(?:\w+:)?(?:rss|feed|rdf)\b", text)
    stream = BytesIO(text[root.start() if root else 0 :].encode(errors="replace"))
    feed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    if feed.bozo and not feed.entries:
        raise FetchError(f"The feed from {host} is damaged. Try again later.")
    entries = [_entry(entry, fetched.url) for entry in feed.entries]
    entries.sort(key=lambda entry: entry.date, reverse=True)
    return plain_line(feed.feed.get("title"), MAX_TITLE_CHARS), entries[:MAX_ITEMS]


def _sound(reference: re.Match[str]) -> str:
    """feedparser fails on a number that names no character, such as half of an emoji."""
    code = int(reference[1][:20]) if reference[1] else int(reference[2], 16)
    return "\ufffd" if len(reference[0]) > 20 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else reference[0]


def _entry(entry: Any, base: str) -> _Entry:
    title = plain_line(entry.get("title") or entry.get("summary"), MAX_TITLE_CHARS) or "Untitled"
    date = entry.get("published_parsed") or dict.get(entry, "updated_parsed") or ()
    link = "" if entry.get("guidislink") and not is_web_url(entry.get("link", "")) else entry.get("link", "")
    return _Entry(Item(title, _absolute(base, link)), entry.get("id", ""), tuple(date))


def _absolute(base: str, link: str) -> str:
    try:
        return address if link and is_web_url(address := urljoin(base, link.strip())) else ""
    except ValueError:
        return ""
