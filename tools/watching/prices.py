"""Prices and stock, as shops write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|KRW|SGD|HKD|TRY"
CURRENCY = rf"(?:(?:\b[A-Z]{{1,2}})?\$|[€£¥₹₩₽₺₪円]|(?<![^\W\d])(?:{_CODES}|kr|Kr|zł|Kč|Ft|Rs|Fr)(?![^\W\d]))"
NUMBER = r"(?:\d{1,3}(?:,\d\d){0,3}(?:[., '’]\d{3}(?!\d)){1,4}|\d{1,12})(?:[.,]\d{1,2}(?!\d))?"
PRICE = re.compile(
    rf"(?P<before>{CURRENCY})\.? ?(?P<first>{NUMBER})"
    rf"|(?<![\d.,])(?P<last>{NUMBER})(?:[,.][-–])? ?(?P<after>{CURRENCY})(?!\d)(?! \d+[.,]\d\d\b(?! ?{CURRENCY}))"
)
_NOT_THE_PRICE = re.compile(
    r"\b(?:was|rrp|msrp|uvp|statt|list price|regular price|originally|save|saving|shipping|delivery|postage|versand"
    r"|over|cart|basket|subtotal)\b[^\d.;|]{0,14}$",
    re.IGNORECASE,
)
_A_SIDE_SUM = re.compile(r" ?(?:off\b|(?:for )?(?:shipping|delivery|postage|versand)\b)", re.IGNORECASE)
_LABEL = re.compile(r"price|preis|prix|precio|prezzo|prijs", re.IGNORECASE)
_GONE = re.compile(
    r"out of stock|sold out|\bunavailable\b|(?:not|no longer) (?:currently )?(?:in stock|available)|coming soon"
    r"|(?:when|once|if)\b.{0,30}(?:in stock|available)|in stock (?:soon|on|in|from)\b|back-?order"
    r"|\b0 (?:left )?in stock"
    r"|ausverkauft|nicht (?:auf lager|verfügbar|lieferbar)|rupture de stock|épuisé|agotado|esaurito|uitverkocht",
    re.IGNORECASE,
)
_THERE = re.compile(
    r"\bin stock\b|available now|now available|availability: available|only \d+ left|auf lager|sofort lieferbar"
    r"|\ben stock|op voorraad",
    re.IGNORECASE,
)
_BUY = re.compile(r"add to (?:cart|basket|bag)|buy (?:it )?now|in den warenkorb|ajouter au panier", re.IGNORECASE)
_AVAILABLE = ("instock", "limitedavailability", "onlineonly", "instoreonly")
_UNAVAILABLE = ("outofstock", "soldout", "discontinued", "backorder", "preorder", "presale", "oos")


@dataclass(frozen=True)
class Price:
    amount: Decimal
    text: str
    currency: str


def amount_of(written: str) -> Decimal:
    """Of a `NUMBER`. A mark before one or two last digits is the decimal point, and any other groups thousands."""
    cents = re.search(r"[.,](\d{1,2})$", written)
    whole = re.sub(r"\D", "", written[: cents.start()] if cents else written)
    return Decimal(f"{whole}.{cents[1]}" if cents else whole)


def stated_price(value: str, currency: str) -> Price | None:
    """From markup, where a point should be the decimal one. Shops put 0 for what they have no price for."""
    if re.fullmatch(r"\d{1,12}(?:\.\d{1,12})?", value):
        amount = Decimal(value)
    else:
        amount = amount_of(found[0]) if (found := re.search(NUMBER, value)) else Decimal(0)
    figure = f"{amount:,.0f}" if amount == int(amount) else f"{amount:,.2f}"
    return Price(amount, f"{figure} {currency}".strip(), currency) if amount else None


def price_in(lines: Iterable[tuple[str, str]]) -> Price | None:
    """The first that is called a price, by its line or by the name of its place, or else the first of all."""
    first = None
    for place, line in lines:
        for found in PRICE.finditer(line):
            amount, start = amount_of(found["first"] or found["last"]), found.start()
            if not amount or _NOT_THE_PRICE.search(line[max(start - 30, 0) : start]):
                continue
            if not _A_SIDE_SUM.match(line, found.end()):
                price = Price(amount, found[0], found["before"] or found["after"])
                if _LABEL.search(place) or _LABEL.search(line):
                    return price
                first = first or price
    return first


def stated_stock(values: Iterable[str]) -> bool | None:
    """Whether any offer can be had, by schema.org's names for that."""
    names = {re.sub("[^a-z]", "", value.rpartition("/")[2].rpartition(":")[2].lower()) for value in values}
    return True if names.intersection(_AVAILABLE) else False if names.intersection(_UNAVAILABLE) else None


def stock_in(lines: list[str]) -> bool | None:
    """The first statement counts, since other products come further down. A button counts only without one."""
    for line in lines:
        if (gone := _GONE.search(line)) or _THERE.search(line):
            return not gone
    return True if any(map(_BUY.search, lines)) else None
