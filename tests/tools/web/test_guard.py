"""Nothing here touches a socket: names and replies are both made up."""

import httpx
import pytest

from core.errors import FetchError, RefusedError
from tools.web import Web

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


class Internet(httpx.AsyncBaseTransport):
    def __init__(self):
        self.names = {"news.test": [PUBLIC]}
        self.redirects = {}
        self.down = set()
        self.requests = []

    async def resolve(self, host):
        if host not in self.names:
            raise OSError("no such name")
        return self.names[host]

    async def handle_async_request(self, request):
        if request.url.host in self.down:
            raise httpx.ConnectError("refused")
        self.requests.append(request)
        if target := self.redirects.get(request.url.path):
            return httpx.Response(302, headers={"Location": target})
        return httpx.Response(200, content=b"hello")


@pytest.fixture
def internet():
    return Internet()


@pytest.fixture
def door(internet, configure, records):
    return lambda **values: Web(configure(**values), records, resolver=internet.resolve, transport=internet)


@pytest.mark.parametrize(
    "host",
    """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 198.18.0.1 192.0.0.8
    2130706433 0x7f.1 127.1 017700000001 127.0.0.1. [::1] [::] [fe80::1] [fd00::1] [fec0::1] [ff02::1]
    [::ffff:127.0.0.1] [::ffff:a00:1] [::10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1]
    [2606:2800::5efe:10.0.0.1]""".split(),  # noqa: SIM905
)
async def test_a_private_address_is_refused_however_it_is_spelled(door, internet, records, host):
    with pytest.raises(RefusedError, match="FETCH_ALLOW_HOSTS"):
        await door().fetch(f"http://{host}/")
    assert not internet.requests and not records.sent


async def test_one_private_answer_among_public_ones_is_enough(door, internet):
    internet.names["news.test"] = [PUBLIC, "10.0.0.1"]
    with pytest.raises(RefusedError):
        await door().fetch("http://news.test/")
    assert not internet.requests


async def test_a_name_that_turns_private_is_asked_once_and_reached_at_its_first_address(configure, records, internet):
    answers = [["127.0.0.1"], [PUBLIC]]

    async def rebinding(_host):
        return answers.pop()

    await Web(configure(), records, resolver=rebinding, transport=internet).fetch("https://news.test/a#b")
    [request] = internet.requests
    assert str(request.url) == f"https://{PUBLIC}/a"
    assert request.headers["Host"] == request.extensions["sni_hostname"] == "news.test"
    assert len(answers) == 1


@pytest.mark.parametrize("target", ["http://127.0.0.1/", "//nas.test/", "file:///notes.txt", "http://a:b@news.test/x"])
async def test_a_redirect_meets_the_same_guards(door, internet, records, target):
    internet.names["nas.test"] = ["192.168.1.9"]
    internet.redirects["/go"] = target
    with pytest.raises(RefusedError):
        await door().fetch("http://news.test/go")
    assert records.sent == [("news.test", "page", "http://news.test/go")]


async def test_the_owner_can_allow_a_host_or_one_of_its_ports(door, internet):
    internet.names |= {"wiki.test": ["10.0.0.2"], "nas.test": ["10.0.0.3"]}
    web = door(FETCH_ALLOW_HOSTS="Wiki.test, nas.test:443, [fd00::1]:81")
    for url in ("http://wiki.test:81/", "https://nas.test/", "http://[fd00::1]:81/"):
        assert (await web.fetch(url)).body == b"hello"
    for url in ("http://nas.test/", "http://10.0.0.2/"):
        with pytest.raises(RefusedError):
            await web.fetch(url)


async def test_the_next_address_is_tried_when_one_is_down(door, internet):
    internet.names["news.test"] = [OTHER_PUBLIC, PUBLIC]
    internet.down = {PUBLIC}
    await door().fetch("http://news.test/")
    assert internet.requests[0].url.host == OTHER_PUBLIC


@pytest.mark.parametrize(
    "url",
    ["", "news.test", "http://", "http://[", "http://news.test:99999/", "http://xn--/", "http://0177.0.0.1/",
     "http://unknown.test/", "http://news.test/\x00", "http://news.test/\ud800", "http://news.test/" + "a" * 9000],
    ids=range(11),
)  # fmt: skip
async def test_a_bad_address_is_explained_and_not_sent(door, internet, url):
    with pytest.raises(FetchError):
        await door().fetch(url)
    assert not internet.requests
