import subprocess
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

from core.errors import SearchError, SettingsError
from core.evidence import Hit
from tests.standins.brave import Brave
from tests.standins.searxng import SearXNG
from tools.search import Found, Search
from tools.search.ddgs import ENGINE_HOSTS
from tools.web import Web, host_of


@pytest.fixture
def searxng():
    with SearXNG([{"url": "https://a.test/", "title": "A", "content": "From SearXNG"}]) as server:
        yield server


@pytest.fixture
def brave():
    with Brave(
        [{"url": "https://b.test/", "title": "B", "description": "From Brave", "page_age": "2026-08-01T09:00:00"}]
    ) as server:
        yield server


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    """ddgs has no setting for its address, so its HTTP client is replaced and nothing is sent."""
    engine = SimpleNamespace(status_code=200, text="<html><body>No results</body></html>", asked=[], error=None)

    def request(_client, _method, url, **options):
        engine.asked.append((host_of(url), options.get("data")))
        if engine.error:
            raise engine.error
        return engine

    monkeypatch.setattr("ddgs.http_client.HttpClient.request", request)
    return engine


@pytest.fixture
def search(configure, records, searxng, brave):
    def build(backends, **values):
        addresses = {"SEARXNG_URL": searxng.url, "BRAVE_API_URL": brave.url, "BRAVE_API_KEY": brave.key}
        settings = configure(SEARCH_BACKENDS=backends, **addresses | values)
        return Search(settings, Web(settings, records), records)

    return build


async def test_the_first_backend_that_finds_something_is_the_only_one_asked(search, searxng, brave, records):
    found = await search("searxng,brave").find("tides", recency="week")
    assert found == Found([Hit(url="https://a.test/", title="A", snippet="From SearXNG")], "searxng")
    assert searxng.requests[0].query["time_range"] == "week"
    assert records.sent == [(searxng.host, "search", "tides")] and not brave.queries


@pytest.mark.parametrize("fault", [{"json_enabled": False}, {"limited": True}, {"results": []}])
async def test_the_next_backend_serves_when_one_is_out_or_empty(search, searxng, brave, fault):
    vars(searxng).update(fault)
    found = await search("searxng,brave").find("tides", recency="day")
    assert (found.backend, found.hits[0].published) == ("brave", date(2026, 8, 1))
    assert brave.requests[0].query["freshness"] == "pd"


async def test_when_all_are_out_each_cause_and_cure_is_told_but_no_key(search, searxng, records):
    searxng.json_enabled = False
    with pytest.raises(
        SearchError, match=r'^Search failed: SearXNG answered 403. Add "json".*BRAVE_API_KEY'
    ) as failure:
        await search("searxng,brave", BRAVE_API_KEY="a-wrong-key").find("tides")
    assert "a-wrong-key" not in f"{failure.value} {records.sent}"


async def test_blocked_engines_are_an_outage_and_an_empty_list_is_not(search, searxng):
    searxng.results = []
    assert await search("searxng").find("tides") == Found([], "searxng", maybe_blocked=False)
    searxng.unresponsive_engines = [["google", "CAPTCHA"]]
    with pytest.raises(SearchError, match="google: CAPTCHA"):
        await search("searxng").find("tides")


async def test_a_wrong_address_points_at_its_setting(search, searxng, site):
    site.add("/search", "<p>A blog</p>")
    searxng.close()
    for url in (site.url, searxng.url):
        with pytest.raises(SearchError, match="SEARXNG_URL"):
            await search("searxng", SEARXNG_URL=url).find("tides")


async def test_only_listed_backends_are_used_and_disclosed(search, searxng):
    assert search(None).names == ["searxng", "brave"]
    assert searxng.host in search(None).disclosure and "Brave" in search(None).disclosure
    assert search("brave").names == ["brave"]
    keyless = search(None, SEARXNG_URL=None, BRAVE_API_KEY=None)
    assert keyless.names == ["ddgs"] and "duckduckgo.com" in keyless.disclosure
    with pytest.raises(SearchError, match="SEARCH_BACKENDS"):
        await search("none").find("tides")


async def test_hits_are_plain_safe_and_distinct(search, searxng):
    searxng.results = [
        None,
        {"title": "No address"},
        {"url": 7},
        {"url": "javascript:alert(1)"},
        {"url": "https://a.test/x#one", "title": "<b>Fish</b> &amp;\x1b chips\u200b", "content": "long " * 500},
        {"url": "https://A.test/x#two"},
        {"url": "https://b.test/", "title": None, "content": "std::vector<int>", "publishedDate": "soon"},
    ]
    first, second = (await search("searxng").find("fish")).hits
    assert first.title == "Fish & chips" and len(first.snippet) <= 500
    assert second == Hit(url="https://b.test/", title="b.test", snippet="std::vector<int>")


async def test_command_words_are_only_words(search, searxng):
    await search("searxng").find("!!g :fr <3 tides !\u200b!wp at 10:30 !!")
    assert (await search("searxng").find(" !! ")).hits == []
    assert searxng.queries == ["g fr 3 tides wp at 10:30"]


@pytest.mark.parametrize("query", ["a " * 80, "extraordinarily " * 45, "x" * 900], ids=range(3))
async def test_a_long_query_is_cut_to_what_brave_takes(search, query):
    assert (await search("brave").find(query)).hits


async def test_brave_is_asked_again_after_its_second_but_not_after_its_month(search, brave):
    brave.too_fast, brave.reset_seconds = 1, 0
    assert (await search("brave").find("tides")).hits
    brave.quota_spent = True
    with pytest.raises(SearchError, match="quota"):
        await search("brave").find("tides")
    assert len(brave.queries) == 3


async def test_ddgs_asks_its_one_engine_and_is_recorded(search, engine, records):
    engine.text = '<div class="result__body"><h2>Tides</h2><a href="https://c.test/">Twice a day</a></div>'
    found = await search("ddgs").find("tides", recency="month")
    assert found.hits == [Hit(url="https://c.test/", title="Tides", snippet="Twice a day")]
    [(host, form)] = engine.asked
    assert (form["q"], form["df"]) == ("tides", "m")
    assert records.sent == [(host, "search", "tides")]


async def test_ddgs_admits_that_nothing_found_may_be_a_block(search, engine):
    assert await search("ddgs").find("tides") == Found([], "ddgs", maybe_blocked=True)
    engine.status_code = 202
    with pytest.raises(SearchError, match="turned the search away"):
        await search("ddgs").find("tides")
    engine.error = RuntimeError("failed to send tides")
    with pytest.raises(SearchError, match="DDGS_ENGINE"):
        await search("ddgs").find("tides")


@pytest.mark.parametrize("name", ["auto", "google", "brave,yahoo"])
def test_an_unknown_engine_is_a_bad_setting(search, name):
    with pytest.raises(SettingsError, match="DDGS_ENGINE"):
        search("ddgs", DDGS_ENGINE=name)


def test_the_disclosed_hosts_are_the_ones_that_ddgs_dials():
    from ddgs.engines import ENGINES

    for name, host in ENGINE_HOSTS.items():
        assert host_of(ENGINES["text"][name].search_url.replace("{lang}", "en")) == host


def test_a_hung_ddgs_holds_up_neither_the_search_nor_the_exit():
    script = """
import asyncio, sys, threading
from core.settings import Settings
from tests.standins.records import Records
from tools.search import Search
settings = Settings.load({"PENNY_HOME": "unused", "FETCH_TIMEOUT": "0.05"})
search = Search(settings, None, Records(), scraper=lambda *_: threading.Event().wait())
assert "ddgs" not in sys.modules
asyncio.run(search.find("tides"))
"""
    root = Path(__file__).parents[3]
    result = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True, timeout=60)
    assert "took longer than 0.05 s" in result.stderr
