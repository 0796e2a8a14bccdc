"""A watched page: its price, its stock, some words, or all that it says."""

import re
from dataclasses import asdict, replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from os.path import commonprefix

from core.errors import FetchError
from core.text import fold, shorten
from tools.reading.reader import extracted
from tools.watching import feeds
from tools.watching.flicker import Experience, Line, difference
from tools.watching.prices import Price, price_in, stock_in
from tools.watching.sighting import Item, Sighting, State
from tools.watching.snapshot import Snapshot, snapshot_of
from tools.watching.wanted import Wanted
from tools.web import Fetched, Web, host_of

_REREADINGS = 2
_SHOWN_CHARS = 200
_LEAD_CHARS = 60
_NOTICE_CHARS = 600
_TROUBLE = re.compile(
    r"maintenance|something went wrong|try again|temporarily|error|not found|be (?:right )?back|captcha|blocked"
    r"|too many requests|denied|(?:log|sign) ?in",
    re.IGNORECASE,
)


async def look(web: Web, url: str, wanted: Wanted, before: State | None, now: datetime) -> Sighting:
    """An address that turns out to be a feed's is read as one."""
    fetched = await web.fetch(url)
    if before is None and wanted.kind == "content" and feeds.is_feed(fetched):
        return await feeds.read(fetched, url, None)
    old = [Line(*line) for line in before["lines"]] if before else []
    then = datetime.fromisoformat(before["time"]) if before else now
    known = Experience(**before["experience"]) if before else Experience()

    page = await _read(fetched, url, before)
    went, came = await extracted(partial(difference, old, then, page.lines, now), url)
    if not before or known.firm([*went, *came]):
        # What differs again a moment later is no news.
        for _ in range(_REREADINGS):
            first, page = page, await _read(await web.fetch(url), url, before)
            await extracted(partial(known.compare, first.lines, page.lines, now), url)
        went, came = await extracted(partial(difference, old, then, page.lines, now), url)
    firm = replace(page, lines=known.firm(page.lines))
    if not firm.lines and not page.price:
        raise FetchError(f"Nothing on the page from {host_of(url)} stays the same between two readings.")
    changes = known.without_rotation(*known.without_counters(known.firm(went), known.firm(came)))
    known.age([*went, *came])

    state = {"title": page.title, "lines": page.lines, "time": now.isoformat(), "experience": asdict(known)}
    seen = _judge(wanted, firm, changes, before["facts"] if before else None)
    return replace(seen, url=url, state=state | {"facts": seen.facts})


async def _read(fetched: Fetched, url: str, before: State | None) -> Snapshot:
    page = await extracted(partial(snapshot_of, fetched, url), url)
    if before:
        text = " ".join(line.text for line in page.lines)
        kept = {line.text for line in page.lines}.intersection(text for _, text in before["lines"])
        is_another = not kept or (page.title != before["title"] and 2 * len(kept) < len(before["lines"]))
        if is_another and len(text) <= _NOTICE_CHARS and _TROUBLE.search(f"{page.title} {text}"):
            raise FetchError(f"{host_of(url)} sent a notice in place of the page: “{shorten(text, 100)}”")
    return page


def _judge(wanted: Wanted, page: Snapshot, changes: tuple[list[Line], list[Line]], last: State | None) -> Sighting:
    match wanted.kind:
        case "content":
            return _content(page, *changes, last)
        case "stock":
            return _stock(page, last)
        case "words":
            return _words(page, wanted.words, last)
    if not (price := page.price or price_in(page.lines)):
        raise FetchError("I find no price on that page. It may be sold out, or show its price only by running scripts.")
    return _price(page.title, price, wanted, last)


def _price(title: str, price: Price, wanted: Wanted, last: State | None) -> Sighting:
    facts = {"price": float(price.amount), "currency": price.currency, "shown": price.text}
    was = Decimal(str(last["price"])) if last and "price" in last else price.amount
    headline = ""
    if last and float(was) != facts["price"]:
        headline = f"The price {'fell' if price.amount < was else 'rose'} from {last['shown']} to {price.text}"
    if wanted.kind not in ("below", "above"):
        return Sighting(title, f"The price is {price.text}.", {}, headline=headline and f"{headline}.", facts=facts)
    met = wanted.is_met_by(price.amount)
    verdict = f"which is {'' if met else 'not '}{str(wanted).removeprefix('price ')}."
    headline = f"{headline}, {verdict}" if headline and met and not wanted.is_met_by(was) else ""
    return Sighting(title, f"The price is {price.text}, {verdict}", {}, headline=headline, facts=facts)


def _stock(page: Snapshot, last: State | None) -> Sighting:
    there = stock_in([line.text for line in page.lines]) if page.in_stock is None else page.in_stock
    if there is None:
        raise FetchError("I can't tell from that page whether it is in stock. Give me words to wait for, in quotes.")
    price = page.price or price_in(page.lines)
    cost = f", at {price.text}" if price else ""
    headline = f"It is back in stock{cost}." if last and there and not last["in_stock"] else ""
    summary = f"It is in stock{cost}." if there else "It is out of stock."
    return Sighting(page.title, summary, {}, headline=headline, facts={"in_stock": there})


def _words(page: Snapshot, words: str, last: State | None) -> Sighting:
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(_plain(words))}(?![a-z0-9])")
    found = bool(pattern.search(_plain(" ".join(line.text for line in page.lines))))
    changed = last is not None and found != last["found"]
    return Sighting(
        page.title,
        f"It {'says' if found else 'does not say'} “{words}”.",
        {},
        headline=f"It {'now' if found else 'no longer'} says “{words}”." if changed else "",
        items=[Item(shorten(line.text, _SHOWN_CHARS)) for line in page.lines if pattern.search(_plain(line.text))][:1],
        facts={"found": found},
    )


def _plain(text: str) -> str:
    return fold(text).replace("’", "'")


def _content(page: Snapshot, went: list[Line], came: list[Line], last: State | None) -> Sighting:
    opening = shorten(" ".join(line.text for line in page.lines[:20] if line.text != page.title), _SHOWN_CHARS)
    seen = Sighting(page.title, f"It reads: “{opening or page.title}”", {})
    if page.price:
        seen = _price(page.title, page.price, Wanted("price"), last)
    headline = seen.headline
    if page.in_stock is not None:
        if last and last.get("in_stock", page.in_stock) != page.in_stock:
            headline = f"{headline} It is {'back in' if page.in_stock else 'out of'} stock.".strip()
        seen = replace(seen, facts=seen.facts | {"in_stock": page.in_stock})
    if last is None or not (went or came):
        return replace(seen, headline=headline)
    return replace(seen, headline=headline or "The page has changed.", items=_told(went, came))


def _told(went: list[Line], came: list[Line]) -> list[Item]:
    """A line that stands where another stood is shown beside it, from shortly before they part."""
    items, left = [], list(went)
    for line in came:
        if old := next((each for each in left if each.place == line.place), None):
            left.remove(old)
            start = line.text.rfind(" ", 0, max(len(commonprefix([old.text, line.text])) - _LEAD_CHARS, 0)) + 1  # noqa: RUF071
            was, now = (shorten("…" * bool(start) + text[start:], _SHOWN_CHARS) for text in (old.text, line.text))
            items.append(Item(f"“{was}” is now “{now}”"))
        else:
            items.append(Item(f"New: “{shorten(line.text, _SHOWN_CHARS)}”"))
    return items + [Item(f"Gone: “{shorten(line.text, _SHOWN_CHARS)}”") for line in left]
