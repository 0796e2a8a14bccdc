"""The rules of a visit, with a browser that only follows the redirects that a test gives it."""

import asyncio
from types import SimpleNamespace

import pytest

from core.browsing import Rendered
from core.errors import FetchError, RefusedError, SearchError
from memory.stores import open_memory
from tests.standins.server import Response
from tools.browsing import Browsing, Permissions, owner_waits, time_limit
from tools.reading import Reader
from tools.search import Search
from tools.web import TurnedAwayError

PAGE = """<title>Orders</title><meta property="og:image" content="https://shop.example/me.png">
<noscript>You need to enable JavaScript.</noscript><p>Your kettle arrives on Friday.</p>"""
LOGIN = '<title>Shop</title><form><label>Password <input type="password"></label></form>'


class Browser:
    available = True

    def __init__(self):
        self.redirects, self.requested, self.html = {}, [], PAGE

    async def visit(self, url, gate):
        await gate(url)
        self.requested.append(url)
        if url in self.redirects:
            return await self.visit(self.redirects[url], gate)
        return Rendered(url, "", self.html)


class Owner:
    def __init__(self):
        self.asked, self.answers = [], asyncio.Queue()

    def says(self, *answers):
        for answer in answers:
            self.answers.put_nowait(answer)

    async def consult(self, request):
        self.asked.append(request)
        return await self.answers.get()


async def resolve(name):
    return ["10.0.0.5"] if name.endswith(".lan") else ["93.184.216.34"]


@pytest.fixture
async def desk(configure, clock, records):
    settings = configure(FETCH_ALLOW_HOSTS="wiki.lan", SEARCH_BACKENDS="browser")
    async with open_memory(settings, {}, clock) as memory:
        browser, owner = Browser(), Owner()
        permissions = Permissions(memory.domains, memory.parameters, owner)
        browsing = Browsing(settings, browser, permissions, records, resolver=resolve)

        async def rules():
            return {rule.domain: rule.permission for rule in await memory.domains.all()}

        search = Search(settings, None, records, browsing=browsing)
        yield SimpleNamespace(
            read=browsing.read, search=search, browser=browser, owner=owner, memory=memory, rules=rules
        )


async def refusal(reading, kind=RefusedError):
    with pytest.raises(kind) as caught:
        await reading
    return str(caught.value)


async def test_a_yes_and_a_no_are_remembered_for_the_site_and_silence_is_not(desk):
    assert "/domains allow shop.example" in await refusal(desk.read("https://shop.example/"))
    assert not desk.owner.asked, "background work never asks"
    owner_waits.set(True)

    desk.owner.says(True, False, None, True)
    pages = await asyncio.gather(desk.read("https://www.shop.example/#/orders"), desk.read("https://a.shop.example/"))
    assert "You blocked a.github.io" in await refusal(desk.read("https://a.github.io/"))
    assert "You blocked a.github.io" in await refusal(desk.read("https://docs.A.github.io.:8443/"))
    assert "no yes" in await refusal(desk.read("https://b.github.io/"))
    await desk.read("https://github.io/")

    assert (pages[0].text, pages[0].image) == ("Your kettle arrives on Friday.", None)
    assert await desk.rules() == {"shop.example": "allowed", "a.github.io": "blocked"}
    first, _, _, once = desk.owner.asked
    assert "https://www.shop.example/" in first and "remembered for all of shop.example" in first
    assert "only this once" in once
    assert desk.browser.requested[0] == "https://www.shop.example/#/orders" and len(desk.browser.requested) == 3


async def test_every_hop_passes_the_guard_and_the_most_specific_rule_even_under_allow_all(desk, records):
    owner_waits.set(True)
    await desk.memory.parameters.set("DOMAIN_PERMISSION_MODE", "allow_all")
    await desk.memory.domains.set("bank.example", "blocked")
    await desk.memory.domains.set("help.bank.example", "allowed")
    refused = {
        "https://my.bank.example/": "You blocked bank.example",
        "http://nas.lan/": "FETCH_ALLOW_HOSTS",
        "http://0x7f.1/": "FETCH_ALLOW_HOSTS",
        "file:///etc/hosts": "http://",
        "https://bank.example\\.shop.example/": "not a valid",
        "https://b%61nk.example/": "not a valid",
    }
    for target, why in refused.items():
        desk.browser.redirects["https://short.example/"] = target
        assert why in await refusal(desk.read("https://short.example/"), FetchError)
    desk.browser.redirects = {"https://help.bank.example/": "http://wiki.lan/a"}
    await desk.read("https://help.bank.example/")

    hops = ["https://short.example/"] * len(refused) + ["https://help.bank.example/", "http://wiki.lan/a"]
    assert desk.browser.requested == hops
    assert [entry[1:] for entry in records.sent] == [("browser", hop) for hop in hops]
    assert not desk.owner.asked and len(await desk.rules()) == 2

    desk.browser.html = LOGIN
    assert "Sign in there" in await refusal(desk.read("https://shop.example/"), FetchError)


async def test_the_owners_time_is_not_counted_and_a_question_lasts_while_anyone_waits(desk):
    owner_waits.set(True)
    limits = []

    async def within_a_limit(url):
        async with time_limit(30) as limit:
            limits.append(limit)
            await desk.read(url)
            return limit.when()

    first, second, other = (
        asyncio.create_task(within_a_limit(f"https://{name}.example/")) for name in ("a.shop", "b.shop", "news")
    )
    while len(limits) < 3 or any(limit.when() for limit in limits) or not desk.owner.asked:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    first.cancel()
    other.cancel()
    await asyncio.wait([first, other])
    desk.owner.says(True, True)

    assert await second is not None
    assert len(desk.owner.asked) == 1 and await desk.rules() == {"shop.example": "allowed"}


async def test_the_search_engine_needs_a_browser_and_permission_too(desk, records):
    desk.browser.html = '<h2><a href="/l/?uddg=https%3A%2F%2Ftides.example%2F">Tides</a></h2>'
    assert "/domains allow duckduckgo.com" in await refusal(desk.search.find("tides"), SearchError)

    await desk.memory.domains.set("duckduckgo.com", "allowed")
    found = await desk.search.find("tides & más")
    assert [hit.url for hit in found.hits] == ["https://tides.example/"]
    assert desk.browser.requested == ["https://duckduckgo.com/?q=tides%20%26%20m%C3%A1s"]
    assert records.sent == [("duckduckgo.com", "search", "tides & más")]

    desk.browser.available = False
    assert "No browser is connected" in await refusal(desk.search.find("tides"), SearchError)


async def test_only_what_a_browser_can_cure_counts_as_being_turned_away(site, web):
    read, text = Reader(web).read, "The pool opens at nine. It is closed on Mondays."
    site.add("/users/sign_in", f"<p>{text}</p>")
    curable = [
        *(Response(status=status) for status in (401, 403, 429)),
        Response(status=302, headers={"Location": "/users/sign_in?next=/"}),
        '<div id="app"></div><script src="app.js"></script>',
        LOGIN,
        "<title>Club</title><p>Please log in to see the fixtures.</p>",
    ]
    for page in curable:
        await refusal(read(site.add("/page", page)), TurnedAwayError)
    for page in (Response(status=404), Response(status=500), "<title>Page not found</title><p>Sorry.</p>"):
        with pytest.raises(FetchError) as caught:
            await read(site.add("/page", page))
        assert not isinstance(caught.value, TurnedAwayError)
    assert text in (await read(site.add("/page", f"{LOGIN}<p>{text}</p>"))).text
