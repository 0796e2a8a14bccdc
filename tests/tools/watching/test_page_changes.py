from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

import httpx
import pytest

from tools.watching.flicker import Experience, Line, difference
from tools.watching.prices import price_in, stock_in
from tools.watching.snapshot import snapshot_of
from tools.watching.wanted import wanted_in
from tools.web import Fetched

THEN = datetime(2026, 8, 5, 10, tzinfo=UTC)
NOW = THEN + timedelta(days=1)


def is_news(old, new):
    return any(difference([Line("p", old)], THEN, [Line("p", new)], NOW))


def snapshot(body, head=""):
    html = f"<html><head><title>Kettle</title>{head}</head><body><h1>Kettle</h1>{body}</body></html>"
    url = "http://shop.test/"
    return snapshot_of(Fetched(url, 200, httpx.Headers({"content-type": "text/html"}), html.encode()), url)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("10:00", "11:37"),
        ("Wednesday, 5 August 2026 10:00 AM BST", "Thursday, 6 August 2026 1:15 PM BST"),
        ("Stand: 05.08.2026 10:00:07", "Stand: 06.08.2026 10:00:41"),
        ("2026-08-05T10:00:00Z", "2026-08-06T10:00:09Z"),
        ("Last updated Aug 1 at 9:14", "Last updated Aug 2 at 17:02"),
        ("Posted just now by the shop", "Posted 3 minutes ago by the shop"),
        ("14 people are viewing this", "9 people are viewing this"),
        ("1,204 views · 3 comments", "1.3k views · 4 comments"),
        ("You are visitor #10442", "You are visitor #10519"),
        ("Offer ends in 2h 10m", "Offer ends in 55m"),
        ("Request ID: 7f3a9c", "Request ID: 00b1e2"),
        ("Page generated in 0.031s", "Page generated in 0.2s"),
    ],
)
def test_what_moves_by_itself_is_no_news(old, new):
    assert not is_news(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Open 9:00–17:00", "Open 9:00–16:00"),
        ("Doors open 19:00", "Doors open 20:00"),
        ("Ferry 10:00", "Ferry 10:30"),
        ("The concert is on 12 September", "The concert is on 19 September"),
        ("$249, updated 3 minutes ago", "$199, updated 5 minutes ago"),
        ("$249", "$199"),
        ("249", "199"),
        ("Version 1.2.10", "Version 1.2.11"),
        ("3 places left", "2 places left"),
    ],
)
def test_what_somebody_changed_is_news(old, new):
    assert is_news(old, new)


@pytest.mark.parametrize(
    ("line", "is_a_clock"),
    [
        ("{:%Y-%m-%dT%H:%M:%S}+00:00", True),
        ("{:%B %d, %Y at %I:%M %p} EDT", True),
        ("{:%Y/%m/%d %H:%M}", True),
        ("Stand: {:%d.%m.%Y, %H:%M} Uhr", True),
        ("Welcome, guest | {:%A %Hh%M} | Help", True),
        ("Delhi {0:%H:%M}, Colombo {0:%I:%M %p}", True),
        ("Doors open {:%H:%M}", False),
        ("London {0:%H:%M}, gold ${0:%H}", False),
    ],
)
def test_a_time_that_keeps_step_with_the_clock_is_one(line, is_a_clock):
    later, zone = THEN + timedelta(hours=15, minutes=13), timedelta(hours=5, minutes=29)
    old, new = ([Line("p", line.format(time + zone))] for time in (THEN, later))
    assert any(difference(old, THEN, new, later)) != is_a_clock


def test_adverts_and_clocks_are_known_by_their_marks():
    page = snapshot(
        """<a href="https://ad.doubleclick.net/c?1">Hats</a><section aria-label="Advertisement">Socks</section>
        <div><h4>Sponsored links</h4><p>Lamps</p></div><div data-testid="ad-banner">Tyres</div>
        <div class="werbung">Brot</div><p>Ferries (sponsored)</p><p>[Ad] Pensions</p><time id="clock">Monday 9.15</time>
        <p class="wall-clock">Oak, $19.50</p><a href="https://adsmith.test/">Our maker</a>"""
    )
    assert [line.text for line in page.lines] == ["Kettle", "Oak, $19.50", "Our maker"]


def test_an_unknown_counter_is_learnt_but_a_price_never_is():
    known, told = Experience(), []
    for n in range(4):
        went, came = ([Line("p", f"{n + step} cups brewed"), Line("p", f"Now €{n + step}")] for step in (1, 2))
        told.append([line.text for line in known.without_counters(went, came)[1]])
    assert told[0] == ["2 cups brewed", "Now €2"]
    assert told[3] == ["Now €5"]


def test_a_slow_rotation_is_learnt_but_what_it_never_showed_is_news():
    known, texts = Experience(), ["Hats", "Socks", "Lamps", "Hats", "Socks", "We are closing down"]
    told = [known.without_rotation([Line("p", old)], [Line("p", new)])[1] for old, new in pairwise(texts)]
    assert list(map(bool, told)) == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("body", "amount"),
    [
        ("<p>$1,299.00</p>", "1299"),
        ("<p>1.299,50&nbsp;€</p>", "1299.5"),
        ("<p>1&#8239;299 kr</p>", "1299"),
        ("<p>CHF 1’299.90</p>", "1299.9"),
        ("<p>₹1,29,900</p>", "129900"),
        ("<p>Model 3 $45.00</p>", "45"),
        ("<p>Free delivery over £50</p><p><del>£30</del> Was £28, now £19.99</p>", "19.99"),
        ("<div class='ad-slot'>Socks $3</div><p>Sponsored: hats $4</p><p>Yours for $80</p>", "80"),
        ("<p>Gift wrap is $2.</p><p><span class='price'>$80</span></p>", "80"),
        ("<p>$5</p><meta itemprop='price' content='12.500'>", "12.5"),
    ],
)
def test_prices_as_shops_write_them(body, amount):
    page = snapshot(body)
    assert (page.price or price_in(page.lines)).amount == Decimal(amount)


@pytest.mark.parametrize(
    ("body", "there"),
    [
        ("<p>In stock</p><p>The blue one is sold out.</p>", True),
        ("<p>Email me when it is back in stock</p>", False),
        ("<p>Not in stock</p><button>Add to cart</button>", False),
        ("<p>Steel.</p><button>Add to cart</button>", True),
        ("<p>Steel.</p><button disabled>Add to cart</button>", None),
        ("<p>Steel.</p><button disabled>Sold out</button>", False),
    ],
)
def test_stock_as_shops_write_it(body, there):
    assert stock_in([line.text for line in snapshot(body).lines]) is there


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("Under $1,200", "price below 1200"),
        ("the price drops below 19,90 €", "price below 19.9"),
        ("over 5", "price above 5"),
        ("back in stock", "stock"),
        ("any change", ""),
        ('"price"', "“price”"),
        ("Tickets on sale", "“tickets on sale”"),
    ],
)
def test_each_wish_has_one_spelling(typed, spelt):
    assert str(wanted_in(typed)) == spelt
    assert wanted_in(spelt) == wanted_in(typed)
