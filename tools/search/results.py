"""Finds the results on a search engine's page, by what such pages have in common and not by one engine's layout."""

import re
from base64 import urlsafe_b64decode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from core.domains import site_of
from core.errors import FetchError
from core.evidence import Hit
from tools.reading.hidden import remove, remove_hidden
from tools.reading.html import CHALLENGE, parse
from tools.search.backend import hits_from
from tools.web import host_of, is_web_url

_MAX_LINKS = 1000
_HEADINGS = ("h2", "h3", "h4")
_MARKS = ("id", "class", "aria-label", "data-testid", "data-layout", "data-type")
_ADVERT_MARK = re.compile(r"(?:^|[\s_-])(?:[tb]?ads?|bottomads|advert\w*|sponsored)(?:$|[\s_-])", re.IGNORECASE)
_ADVERT_LABEL = re.compile(r"\s*(?:ads?|advertisement|sponsored|anzeige|annonce)\W*", re.IGNORECASE)
_ADVERT_LINK = re.compile(
    r"/(?:aclk|aclick|y\.js|pagead)\b|[?&](?:gclid|msclkid|ad_provider)=|\.(?:doubleclick\.net|googleadservices\.com)/"
)
_TARGET_NAMES = ("uddg", "url", "u", "q", "target", "to")
_TARGET_IN_PATH = re.compile(r"/RU=([^/]+)")
_NOTHING = re.compile(
    r"\bno (?:\w+ )?results\b|\b0 results\b|did(?: not|n['’]t) (?:match|find) any|could(?: not|n['’]t) find any",
    re.IGNORECASE,
)
_IN_THE_WAY = re.compile(r"captcha|bots use|following challenge|not a robot|before you continue", re.IGNORECASE)
_CHALLENGE_FRAME = re.compile(r"<(?:iframe|form|div)\b[^<>]{0,500}(?:captcha|challenge|turnstile)", re.IGNORECASE)

_Links = dict[HtmlElement, str]
"""Each with the address that it leads to in the end."""


def results_in(html: str, url: str) -> list[Hit]:
    """Empty if the engine says that it found nothing. Raises `FetchError` if this is no page of results."""
    host = host_of(url)
    tree = parse(html, host)
    remove_hidden(tree)
    body = tree.find("body")
    etree.strip_elements(body, "script", "style", "noscript", "nav", "footer", with_tail=False)
    remove(body, list(_adverts(body)))
    links = dict(_outward_links(body, url))
    if titles := {link: target for link, target in links.items() if _is_title(link)}:
        return _hits(titles)

    text = _text(body)
    if _NOTHING.search(text):
        return []
    if CHALLENGE.search(text) or _IN_THE_WAY.search(text) or _CHALLENGE_FRAME.search(html):
        raise FetchError(f"{host} wants a CAPTCHA or a consent first. Search there once yourself, and ask me again.")
    if hits := _hits({link: target for link, target in links.items() if not link.xpath("ancestor::header")}):
        return hits
    raise FetchError(f"The page from {host} had no results that I could make out. Check SEARCH_URL.")


def unwrapped(link: str, page: str) -> str | None:
    """Where a link on the engine's `page` leads. None for an advert, or for one of the engine's own pages."""
    with suppress(ValueError):
        target = urljoin(page, link.strip()).replace(" ", "%20")
        if is_web_url(target) and _is_own(target, page) and not _ADVERT_LINK.search(target):
            target = next(filter(is_web_url, _wrapped_in(target)), target)
        if is_web_url(target) and not _is_own(target, page) and not _ADVERT_LINK.search(target):
            return target
    return None


def _wrapped_in(link: str) -> Iterator[str]:
    parts = urlsplit(link)
    yield from map(unquote, _TARGET_IN_PATH.findall(parts.path))
    for name, value in parse_qsl(parts.query):
        if name in _TARGET_NAMES:
            yield value.replace(" ", "%20")
            with suppress(ValueError):  # Bing writes `a1`, and then the address in Base64.
                yield urlsafe_b64decode(f"{value.removeprefix('a1')}==").decode()


def _is_own(link: str, page: str) -> bool:
    theirs, ours = urlsplit(link), urlsplit(page)
    return site_of(theirs.hostname or "") == site_of(ours.hostname or "") and theirs.port == ours.port


def _adverts(body: HtmlElement) -> Iterator[HtmlElement]:
    """What is marked as one. A page may also say "ads" of the frame around all of its results."""
    whole = len(body.text_content())
    for element in body.iterdescendants(etree.Element):
        marked = _ADVERT_MARK.search(" ".join(element.get(name, "") for name in _MARKS))
        if (marked or "data-text-ad" in element.attrib) and len(element.text_content()) < 0.9 * whole:
            yield element


def _outward_links(body: HtmlElement, page: str) -> Iterator[tuple[HtmlElement, str]]:
    for link in body.xpath(".//a[@href]")[:_MAX_LINKS]:
        if (target := unwrapped(link.get("href"), page)) and _text(link):
            yield link, target


def _is_title(link: HtmlElement) -> bool:
    return _heading_in(link) is not None or next(link.iterancestors(*_HEADINGS), None) is not None


def _heading_in(link: HtmlElement) -> HtmlElement | None:
    inside = link.iter(etree.Element)
    return next((each for each in inside if each.tag in _HEADINGS or "title" in each.get("class", "").lower()), None)


def _hits(links: _Links) -> list[Hit]:
    firsts = {target: link for link, target in reversed(links.items())}
    held = Counter(ancestor for link in firsts.values() for ancestor in link.iterancestors())
    entries = []
    for target in dict.fromkeys(links.values()):
        link = firsts[target]
        # A result is the largest part of the page that holds no other.
        *_, result = link, *(each for each in link.iterancestors() if held[each] == 1 and each.tag != "html")
        if not any(_ADVERT_LABEL.fullmatch(label.text or "") for label in result.iter("span", "div", "small")):
            heading = _heading_in(link)
            snippet = " ".join(" ".join(result.xpath(".//text()[not(ancestor::a or ancestor::cite)]")).split())
            snippet = snippet or _text(result).replace(_text(link), "", 1)
            entries.append({"url": target, "title": _text(link if heading is None else heading), "snippet": snippet})
    return hits_from(entries, url="url", snippet="snippet")


def _text(element: HtmlElement) -> str:
    return " ".join(" ".join(element.itertext()).split())
