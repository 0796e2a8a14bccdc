import asyncio
import json
from itertools import count

from tests.household import plan
from tests.standins.advisories import DepsDev, Osv
from tests.standins.github import GitHub
from tests.standins.server import Response
from tests.standins.site import Site

GOODS = ("socks", "hats", "ferries", "lamps", "pensions", "tyres", "bread")


class Shop:
    """Its clock, counter, token and adverts differ at every request. One advert is not marked as such."""

    def __init__(self, world):
        self.price, self.stock, self.fault = "249.00", "Sold out", None
        self._clock, self._visits = world.clock, count(1)
        self.url = world.site.add("/kettle", self._page)

    def _page(self, _request):
        n = next(self._visits)
        html = f"""<html><head><title>Copper kettle</title></head><body><h1>Copper kettle</h1>
        <div>{self._clock.now():%A %d %B %Y, %H:%M}</div><div class="x7">Try our {GOODS[n % 7]} for ${n}</div>
        <p>It holds two litres, and whistles.</p><p>Yours for ${self.price}</p><p>{self.stock}</p>
        <p>Reviewed {n} minutes ago. {n * 7} views.</p><div class="advert">Cheap {GOODS[n // 2 % 7]}</div>
        <input type="hidden" value="{n}"></body></html>"""
        return self.fault or html


def rss(*numbers, day=1):
    items = "".join(
        f"<item><title>Tide *{n}*</title><link>/tides/{n}</link><guid isPermaLink='false'>{n}-{day}</guid>"
        f"<pubDate>{day:02} Aug 2026 10:00:00 GMT</pubDate></item>"
        for n in numbers
    )
    return Response(f"<rss version='2.0'><channel><title>Tides</title>{items}</channel></rss>", content_type="text/xml")


async def told(penny, **span):
    """What she says unasked while that time passes."""
    before = len(await penny.unprompted())
    await penny.wait(**span)
    return [message["text"] for message in (await penny.unprompted())[before:]]


async def test_clock_and_adverts_stay_silent_and_a_changed_price_is_told_once(modelless):
    penny, shop = modelless, Shop(modelless)
    assert "as watch 1" in await penny.say(f"Could you keep an eye on {shop.url}?")
    again = await penny.do("monitor", target="Page", scope=f"{shop.url}#top")
    assert (again["data"]["added"], again["data"]["number"]) == (False, 1)
    for _ in range(7):
        assert await told(penny, hours=3, minutes=7) == []

    shop.price = "199.00"
    [news] = await told(penny, hours=1)
    assert "“Yours for $249.00” is now “Yours for $199.00”" in news
    assert "Try our" not in news
    assert (await penny.unprompted())[-1]["sources"][0]["url"] == shop.url
    await penny.start(LLM_API_URL="none")
    assert await told(penny, hours=1) == []


async def test_a_limit_a_restock_and_words_each_speak_at_their_moment(modelless):
    penny, shop = modelless, Shop(modelless)
    assert "$249.00, which is not below 200" in await penny.say(f"/watch {shop.url} below 200")
    assert "out of stock" in await penny.say(f"tell me when {shop.url} is back in stock")
    assert "does not say" in await penny.say(f'/watch {shop.url} "last few" every 10 minutes')
    shop.price = "219.00"
    assert await told(penny, hours=1) == []
    shop.price, shop.stock = "189.00", "In stock: last few"
    [words] = await told(penny, minutes=10)
    assert "now says “last few”" in words
    limit, stock = await told(penny, hours=1)
    assert "fell from $219.00 to $189.00" in limit
    assert "back in stock" in stock
    assert await told(penny, hours=1) == []

    assert "3 unchanged" in await penny.say("/watch check")
    assert "no watch 9" in await penny.say("/unwatch 1, 9")
    assert "stopped watching Copper kettle" in await penny.say("/watch stop 2")
    assert [each["number"] for each in (await penny.do("monitor", action="list"))["data"]["watches"]] == [1, 3]
    await penny.say(f"stop watching {shop.url}")
    assert "watching nothing" in await penny.say("/watch")


async def test_the_model_sets_a_watch_from_words_that_no_rule_knows(penny):
    shop = Shop(penny)
    wish = {"target": "page", "scope": shop.url, "action": "add", "look_for": "below 200", "every": "twice a day"}
    penny.model.queue(plan("act"), {"verb": "monitor"}, wish)
    with penny.answering(True):
        reply = await penny.say(f"Keep checking {shop.url} twice a day until the kettle dips under 200")
    assert "for a price below 200, every 12 hours" in reply


async def test_a_price_in_json_ld(modelless):
    def publish(price):
        product = {"@type": "Product", "name": "Pot", "offers": {"price": price, "priceCurrency": "EUR"}}
        script = f'<script type="application/ld+json">{json.dumps(product)}</script>'
        return modelless.site.add("/pot", f"<html><head>{script}</head><body><div id=app></div></body></html>")

    await modelless.do("monitor", target="page", scope=publish(12.5))
    publish("12.50")
    assert await told(modelless, hours=1) == []
    publish(14)
    [news] = await told(modelless, hours=1)
    assert "rose from 12.50 EUR to 14 EUR" in news


async def test_a_failed_check_is_shown_told_once_and_forgets_nothing(modelless):
    penny, shop = modelless, Shop(modelless)
    await penny.say(f"/watch {shop.url}")
    faults = [
        Response("Oops", 503),
        "<title>Shop</title><p>We are down for maintenance.</p>",
        "<title>Sign in</title><form><input type='password'>Please sign in</form>",
        "<title>Copper kettle</title><p>Verify that you are human.</p>",
    ]
    said = []
    for shop.fault in faults:
        said.append(await told(penny, hours=6 if len(said) == 3 else 1))
    await penny.wait(hours=6)
    assert said[:2] == [[], []]
    assert "keep failing to check 1 watch" in said[2][0]
    assert len(await penny.unprompted()) == 1
    assert "checks failed" in await penny.say("/watch")
    response = await penny.call("monitor", target="page", scope=shop.url)
    assert response.status_code != 200
    assert "can't say whether it has changed" in response.text

    requests = len(penny.site.requests)
    await penny.wait(hours=2)
    assert len(penny.site.requests) == requests
    shop.fault, shop.price = None, "5.00"
    [news] = await told(penny, hours=6)
    assert "$249.00” is now" in news
    assert "failed" not in await penny.say("/watch")


async def test_a_hanging_host_holds_up_no_other(world):
    with Site() as slow:
        await world.start(LLM_API_URL="none", FETCH_ALLOW_HOSTS=f"{slow.host},{world.site.host}")
        shop = Shop(world)
        await world.do("monitor", scope=slow.article("/a", "Slow", "Words."))
        await world.do("monitor", scope=shop.url, look_for="price")
        slow.article("/a", "Slow", "Words.", delay=60)
        shop.price = "1.00"
        round_ = asyncio.create_task(world.wait(hours=1))
        async with asyncio.timeout(10):
            while not await world.unprompted():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        assert not round_.done()
    await round_
    await world.stop()


async def test_feeds_tell_only_of_new_items_and_wait_for_the_morning(modelless, tmp_path):
    penny, site = modelless, modelless.site
    feed = site.add("/rss", rss(1, 2))
    home = site.add("/", "<link rel='alternate' type='application/rss+xml' href='/rss'><p>Tides.</p>")
    assert "It has 2 items" in (await penny.do("monitor", target="feeds", scope=home))["text"]
    assert "This is watch 1" in await penny.say(f"/watch {feed}")
    entry = "<entry><id>{0}</id><title>Moon {0}</title></entry>".format
    atom = site.add("/atom", f"<feed xmlns='http://www.w3.org/2005/Atom'>{entry(1)}</feed>")
    (opml := tmp_path / "my feeds.opml").write_text(
        f'<opml><outline xmlUrl="{feed}"/><outline xmlUrl="{atom}"/></opml>'
    )
    assert "added 1 feed from my feeds.opml. I was already watching 1" in await penny.say(f"/watch {opml}")

    site.add("/rss", rss(2, 1, day=4))
    assert await told(penny, hours=1) == []
    site.add("/rss", rss(*range(2, 33)))
    assert await told(penny, hours=12) == []
    [burst] = await told(penny, hours=10)
    assert "30 new items" in burst
    assert r"- Tide \*3\* [1]" in burst
    assert "and 22 more" in burst
    assert (await penny.unprompted())[0]["sources"][0]["url"] == f"{site.url}/tides/3"

    site.add("/rss", rss(1))
    site.add("/atom", f"<feed xmlns='http://www.w3.org/2005/Atom'>{entry(2)}{entry(1)}</feed>")
    await penny.say("/mute")
    assert await told(penny, hours=1) == []
    await penny.say("/unmute")
    [news] = await told(penny, minutes=1)
    assert "Moon 2" in news
    site.add("/rss", "<p>This domain is for sale.</p>")
    assert "in place of the feed" in await penny.say("/watch check 1")


async def test_releases_of_repositories_and_packages(world):
    with GitHub(world.clock) as github, DepsDev() as deps:
        await world.start(LLM_API_URL="none", GITHUB_API_URL=github.url, DEPS_DEV_API_URL=deps.url)
        github.release("sea/kelp", "v1.0")
        github.tag("sea/rock", "v9")
        for system, name in (("npm", "@sea/kelp"), ("npm", "rock"), ("pypi", "rock"), ("pypi", "tide")):
            deps.release(system, name, "1.9.0")
        assert "latest release is v1.0" in await world.say("/watch https://github.com/Sea/kelp/releases")
        assert "latest tag is v9" in await world.say("/watch sea/rock")
        assert "npm:rock or pypi:rock" in await world.say("/watch rock")
        assert "tide (pypi)" in await world.say("/watch tide")
        assert "I set no watch" in await world.say("/watch sea/nothing")
        assert (await world.do("monitor", target="packages", scope="@sea/kelp"))["data"]["version"] == "1.9.0"

        github.release("sea/kelp", "v2.0-rc1", prerelease=True)
        deps.release("npm", "@sea/kelp", "2.0.0-beta", default=False)
        assert await told(world, hours=1) == []
        github.release("sea/kelp", "v2.0")
        deps.release("npm", "@sea/kelp", "1.10.0")
        deps.faults.append(Response("Slow down", 429, headers={"Retry-After": "7200"}))
        [release] = await told(world, hours=1)
        assert "1 new release" in release
        assert "v2.0 [1]" in release
        asked = len(deps.requests)
        assert await told(world, hours=1) == []
        assert len(deps.requests) == asked
        [version] = await told(world, hours=1)
        assert "Version 1.10.0 is out" in version
        await world.stop()


async def test_vulnerabilities_in_a_lock_file(world, tmp_path):
    kelp, lock = ("PyPI", "kelp", "1.0"), tmp_path / "app" / "requirements.txt"
    lock.parent.mkdir()
    lock.write_text("".join(f"filler{n}==1\n" for n in range(1000)) + "kelp==1.0\nloose>=2\n")
    with Osv() as osv:
        await world.start(LLM_API_URL="none", OSV_API_URL=osv.url)
        osv.page_size = 2
        osv.publish("PYSEC-1", kelp, aliases=["CVE-2026-1"])
        osv.publish("OLD-1", kelp, withdrawn="2026-01-01T00:00:00Z")
        osv.publish("GHSA-1", kelp, aliases=["CVE-2026-1"], summary="Leaks", database_specific={"severity": "HIGH"})
        text = (await world.do("monitor", target="cves", scope=str(lock.parent)))["text"]
        assert "1 known vulnerability in 1,001 packages. I can't check 1 other" in text
        assert "kelp 1.0: Leaks (GHSA-1, CVE-2026-1, high)" in text

        osv.publish("OTHER-1", kelp, aliases=["GHSA-1"])
        osv.publish("GHSA-2", ("PyPI", "rock", "3"), summary="Crumbles")
        assert await told(world, hours=1) == []
        for fault in (Response.json({}), Response.json({"results": []}), Response("Oops", 500)):
            osv.faults.append(fault)
            assert "couldn't check" in await world.say(f"/watch {lock}")
        lock.write_text("kelp==1.0\nrock==3\n")
        [news] = await told(world, hours=2)
        assert "1 new vulnerability" in news
        assert "Crumbles" in news

        (secret := tmp_path / ".env").write_text("key==1")
        lock.unlink()
        lock.symlink_to(secret)
        asked = len(osv.requests)
        await world.wait(hours=1)
        assert "failed: I don't read" in await world.say("/watch")
        assert len(osv.requests) == asked
        await world.stop()


async def test_bad_input_sets_no_watch(modelless, tmp_path):
    with Site() as unlisted:
        for status, arguments in (
            (403, {"target": "page", "scope": unlisted.url}),
            (403, {"target": "cves", "scope": str(tmp_path / ".env")}),
            (422, {"target": "cron"}),
            (422, {"target": "cves"}),
            (422, {"target": "page", "scope": "the news"}),
            (422, {"target": "github", "scope": "../.."}),
            (422, {"scope": modelless.site.url, "every": "5 seconds"}),
            (422, {"action": "remove"}),
            (422, {"scope": f"/{'long' * 80}"}),
            (422, {"scope": modelless.site.url, "look_for": "below 1.5k"}),
        ):
            assert (await modelless.call("monitor", **arguments)).status_code == status, arguments
        assert not unlisted.requests
    assert "no price" in await modelless.say(f"/watch {modelless.site.article('/a', 'Tides', 'They turn.')} price")
    assert (await modelless.do("monitor", action="list"))["data"] == {"watches": []}
