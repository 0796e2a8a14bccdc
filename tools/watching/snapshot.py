"""A page as lines that know their place. The reader's main text won't do: its choice shifts with the adverts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from core.errors import FetchError
from core.evidence import Page
from tools.plain import one_line, plain_line
from tools.reading.charsets import decode
from tools.reading.hidden import remove, remove_hidden
from tools.reading.kinds import is_binary, is_html, is_pdf
from tools.reading.metadata import meta_tags
from tools.reading.plaintext import extract_text
from tools.reading.structured import Thing, kinds, things_in
from tools.reading.walls import asks_for_login
from tools.watching.flicker import Line
from tools.watching.prices import PRICE, Price, stated_price, stated_stock
from tools.web import Fetched, TurnedAwayError, host_of

MAX_LINES = 5000
MAX_LINE_CHARS = 2000

_PLACE_DEPTH = 5
_INLINE = frozenset(
    "a abbr b bdi big cite code data em font i ins kbd label mark q small span strong sub sup td th time u".split()  # noqa: SIM905
)
_BESIDE_THE_POINT = re.compile(
    r"(?:^|[\s_-])(?:ads?|adverts?|advertisements?|advertising|adsbygoogle|ad(?:slot|unit|box)|dfp|sponsor(?:ed|s)?"
    r"|promo(?:ted)?|werbung|outbrain|taboola|cookies?|consent|nav|navbar|navigation|breadcrumbs?|sidebar|related|upsells?"
    r"|recommend(?:ed|ations)|trending|complementary|contentinfo|(?:old|was|list|compare)[_-](?:at[_-])?price"
    r"|price[_-]{1,2}(?:old|was))(?:$|[\s_-])",
    re.IGNORECASE,
)
_ADVERT = r"(?:ads?|adverts?|advertisements?|(?:sponsored|promoted)(?: (?:links?|content|posts?))?|anzeige|werbung)"
_ADVERT_LABEL = re.compile(rf"{_ADVERT}(?:$| ?[:·|–—] | - | by )|[(\[]{_ADVERT}[)\]]", re.IGNORECASE)
_ADVERT_TAG = re.compile(rf"[(\[]{_ADVERT}[)\]]\s*$", re.IGNORECASE)
_MARKED_ADVERTS = ".//a[contains(@rel, 'sponsored')] | .//*[@data-ad or @data-ad-slot or @data-ad-unit]"
_AD_SERVER = re.compile(
    r"(?:https?:)?//(?:ad(?:s|server|click)?\.|[\w.-]{0,60}(?:doubleclick|googleadservices|amazon-adsystem|adnxs)\.)"
)
_CLOCK = re.compile(r"(?:^|[\s_-])(?:clock|(?:current|local|server)[_-]time)(?:$|[\s_-])", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d[:.h]\d\d|\d ?(?:[ap]m\b|o.clock)", re.IGNORECASE)
_LONGEST_CLOCK = 60
_LONGEST_ADVERT = 300
_HOURS = re.compile(r"\d ?(?:[ap]m)? ?(?:[-–]|to) ?\d{1,2}(?::\d\d| ?[ap]m)", re.IGNORECASE)


@dataclass(frozen=True)
class Snapshot:
    title: str
    lines: list[Line]
    price: Price | None = None
    in_stock: bool | None = None
    """This and the price are what the markup states for machines."""


def snapshot_of(fetched: Fetched, asked: str) -> Snapshot:
    """Raises `FetchError` for a login wall, a challenge or an error notice."""
    host = host_of(fetched.url)
    if is_pdf(fetched.body):
        from tools.reading.pdf import extract_pdf

        return _of_text(extract_pdf(fetched.body, fetched.url))
    if is_binary(fetched.body):
        raise FetchError(f"{host} sent a kind of file that I cannot watch. I watch web pages, PDFs and text.")
    source = decode(fetched.body, fetched.charset, markup=True)
    if "html" not in fetched.mime and not is_html(source[:2048].lstrip()):
        return _of_text(extract_text(source, fetched.url, fetched.mime))
    from tools.reading.html import parse, read_html

    page = read_html(source, fetched.url)
    if asks_for_login(asked, page, source):
        raise TurnedAwayError(f"{host} wants a login. I can only watch what is open to everyone.")
    tree = parse(source, host)
    products = _products(tree)
    remove_hidden(tree)
    content = _content(tree.find("body"))
    offers = next(filter(None, map(_offers, products)), None) or _tagged_offers(tree, content)
    prices = filter(None, (stated_price(price, currency) for price, currency, _ in offers))
    return Snapshot(
        page.title,
        _lines(content)[:MAX_LINES],
        min(prices, key=lambda price: price.amount, default=None),
        stated_stock(availability for _, _, availability in offers),
    )


def _of_text(page: Page) -> Snapshot:
    lines = [Line("", one_line(line)[:MAX_LINE_CHARS]) for line in page.text.splitlines() if line.strip()]
    return Snapshot(page.title, lines[:MAX_LINES])


def _products(tree: HtmlElement) -> list[Thing]:
    things = things_in(tree.xpath("//script[contains(@type, 'ld+json')]/text()")[:50])
    return [thing for thing in things if "offers" in thing] or [
        {"offers": thing} for thing in things if "Offer" in kinds(thing)
    ]


def _offers(product: Thing) -> list[tuple[str, ...]]:
    """Each one's price, currency and availability."""
    found = []
    for offer in _objects(product["offers"]):
        terms = next(iter(_objects(offer.get("priceSpecification"))), {}) | offer
        values = (terms.get("price") or terms.get("lowPrice"), terms.get("priceCurrency"), terms.get("availability"))
        found.append(tuple(plain_line(value, 60) for value in values))
    return found


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _tagged_offers(tree: HtmlElement, content: HtmlElement) -> list[tuple[str, ...]]:
    """From microdata, or else Open Graph."""
    tags = meta_tags(tree)

    def stated(itemprop: str, name: str) -> str:
        marked = content.xpath("(.//*[@itemprop=$name])[1]/@*[name()='content' or name()='href']", name=itemprop)
        return plain_line(marked[0] if marked else tags.get(f"product:{name}") or tags.get(f"og:{name}"), 60)

    names = {"price": "price:amount", "priceCurrency": "price:currency", "availability": "availability"}
    return [tuple(stated(*pair) for pair in names.items())]


def _content(body: HtmlElement) -> HtmlElement:
    """Without menus, adverts, prices that are struck out and buttons that do nothing."""
    mains = body.xpath(".//main[not(ancestor::main)]")
    content = mains[0] if len(mains) == 1 and mains[0].text_content().strip() else body
    etree.strip_elements(content, "script", "title", "nav", "aside", "select", "textarea", "del", "s", with_tail=False)
    holds_the_page = {ancestor for heart in content.iter("h1", "main") for ancestor in (heart, *heart.iterancestors())}
    named = [
        element
        for element in content.xpath(".//*[@class or @id or @role or @data-testid or @aria-label or @href]")
        if _is_named_as_noise(element) and element not in holds_the_page
    ]
    idle = content.xpath(".//button[@disabled][not(contains(translate(., 'OUT', 'out'), 'out'))]")
    # A small business keeps its opening hours in the footer.
    footers = [footer for footer in content.iter("footer") if not _HOURS.search(footer.text_content())]
    remove(content, [*named, *idle, *footers, *content.xpath(_MARKED_ADVERTS)])
    remove(content, [block for block in content.iter("div", "p", "li", "section") if _is_labelled_advert(block)])
    return content


def _names(element: HtmlElement) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "-", " ".join(element.get(name, "") for name in ("class", "id", "role")))


def _is_named_as_noise(element: HtmlElement) -> bool:
    if _CLOCK.search(names := _names(element)):  # A shop may sell clocks.
        text = one_line(element.text_content())
        return len(text) <= _LONGEST_CLOCK and bool(_TIME_OF_DAY.search(text)) and not PRICE.search(text)
    return bool(
        _BESIDE_THE_POINT.search(f"{names} {element.get('data-testid', '')}")
        or _ADVERT_LABEL.match(element.get("aria-label", ""))
        or _AD_SERVER.match(element.get("href", ""))
    )


def _is_labelled_advert(block: HtmlElement) -> bool:
    if not len(block) and len(block.text or "") <= _LONGEST_ADVERT and _ADVERT_TAG.search(block.text or ""):
        return True
    opening = next((text for text in block.itertext() if text.strip()), "")
    if not _ADVERT_LABEL.match(opening.strip()) or len(one_line(block.text_content())) > _LONGEST_ADVERT:
        return False
    # A block that only begins with an advert goes on to other things.
    first = block[0] if len(block) and not (block.text or "").strip() else None
    return first is None or (_ADVERT_LABEL.fullmatch(one_line(first.text_content())) is not None and len(block) <= 3)


def _lines(content: HtmlElement) -> list[Line]:
    lines = []
    for (place, _), pieces in groupby(_pieces(content), key=lambda piece: piece[:2]):
        if text := one_line("".join(piece[2] for piece in pieces)):
            lines += [Line(place, text[at : at + MAX_LINE_CHARS]) for at in range(0, len(text), MAX_LINE_CHARS)]
    return lines


def _pieces(content: HtmlElement) -> Iterator[tuple[str, int, str]]:
    """Each piece of text, with its place and the number of its line. A place has no digits, which come and go."""
    path, line = [""], 0
    for event, element in etree.iterwalk(content, events=("start", "end")):
        if element.tag not in _INLINE or _fills_a_block(element):
            line += 1
            if event == "start":
                path.append(".".join([element.tag, *re.sub(r"\d+", "", _names(element)[:200]).split()])[:60])
            else:
                path.pop()
        if event == "start" or element is not content:
            text = (element.text if event == "start" else element.tail) or ""
            gap = " " * (element.tag in ("td", "th"))
            yield "/".join(path[-_PLACE_DEPTH:]), line, gap + text


def _fills_a_block(element: HtmlElement) -> bool:
    block = element.getparent()
    return (
        block.tag not in _INLINE
        and element.getprevious() is element.getnext() is None
        and not (f"{block.text or ''}{element.tail or ''}".strip())
    )
