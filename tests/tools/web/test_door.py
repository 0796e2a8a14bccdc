import gzip
import shutil
import ssl
import subprocess
import tracemalloc
import zlib

import pytest

from core.errors import FetchError
from tests.standins.server import Response
from tests.standins.site import Site
from tools.web import ServiceError, Web


def redirect(target, **headers):
    return Response("", 302, headers={"Location": target} | headers)


async def test_each_hop_is_in_the_ledger_before_it_arrives_and_no_cookie_comes_back(web, site, records):
    start = site.add("/a", redirect("/b", **{"Set-Cookie": "id=1"}))
    end = site.add("/b", lambda _: f"{len(records.sent)} recorded")
    fetched = await web.fetch(start)
    assert (fetched.url, fetched.body) == (end, b"2 recorded")
    assert records.sent == [(site.host, "page", start), (site.host, "page", end)]
    await web.fetch(end)
    assert not any(request.headers["Cookie"] for request in site.requests)


async def test_a_redirect_loop_ends(web, site):
    with pytest.raises(FetchError, match="redirected more than 8 times"):
        await web.fetch(site.add("/loop", redirect("/loop")))


@pytest.mark.parametrize(
    ("status", "cure"), [(403, "paste"), (404, "Check the address"), (503, "later"), (302, "no page")]
)
async def test_an_error_page_is_an_error(web, site, status, cure):
    with pytest.raises(FetchError, match=f"answered {status}.*{cure}"):
        await web.fetch(site.add("/", Response("<p>Sorry</p>", status)))


@pytest.mark.parametrize("headers", [{}, {"Content-Length": "100000000"}])
async def test_a_100_mb_page_is_given_up_early(web, site, headers):
    megabytes = (b"x" * 1_000_000 for _ in range(100))
    with pytest.raises(FetchError, match="more than 10 MB"):
        await web.fetch(site.add("/", Response(megabytes, headers=headers)))
    site.close()
    assert megabytes.gi_frame is not None  # Never run to its end.


async def test_a_compression_bomb_is_never_unpacked(web, site):
    packer = zlib.compressobj(1, wbits=31)
    bomb = b"".join(packer.compress(bytes(1_000_000)) for _ in range(100)) + packer.flush()
    url = site.add("/", Response(bomb, headers={"Content-Encoding": "gzip"}))
    tracemalloc.start()
    try:
        with pytest.raises(FetchError, match="more than 10 MB"):
            await web.fetch(url)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(b"hi")),
        ("deflate", zlib.compress(b"hi")),
        ("deflate", zlib.compress(b"hi", wbits=-15)),
        ("none", b"hi"),
    ],
    ids=["gzip", "zlib", "raw", "mistaken"],
)
async def test_compressed_pages_are_unpacked(web, site, encoding, body):
    assert (await web.fetch(site.add("/", Response(body, headers={"Content-Encoding": encoding})))).body == b"hi"


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"Content-Encoding": "gzip"}, "damaged"),
        ({"Content-Encoding": "gzip, gzip"}, "several times"),
        ({"Content-Encoding": "br"}, "cannot unpack"),
        ({"Content-Length": "500"}, "broke off"),
    ],
)
async def test_a_broken_reply_says_how(web, site, headers, cause):
    with pytest.raises(FetchError, match=cause):
        await web.fetch(site.add("/", Response(gzip.compress(b"hello there")[:15], headers=headers)))


async def test_a_drip_cannot_outlast_the_timeout(site, configure, records):
    def drip():
        while not site.closing.wait(0.02):
            yield b"x"

    web = Web(configure(FETCH_ALLOW_HOSTS=site.host, FETCH_TIMEOUT=0.2), records)
    with pytest.raises(FetchError, match="FETCH_TIMEOUT"):
        await web.fetch(site.add("/", Response(drip())))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
async def test_the_certificate_is_checked_against_the_name(tmp_path, configure, records):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=right.test -addext subjectAltName=DNS:right.test"
    subprocess.run(f"{command} {names}".split(), check=True, capture_output=True)  # noqa: ASYNC221
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    site = Site()
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    site.add("/", "hello")
    port = site.host.partition(":")[2]

    async def loopback(_host):
        return ["127.0.0.1"]

    settings = configure(FETCH_ALLOW_HOSTS="right.test,wrong.test", SSL_CERT_FILE=tmp_path / "cert.pem")
    web = Web(settings, records, resolver=loopback)
    with site:
        assert (await web.fetch(f"https://right.test:{port}/")).body == b"hello"
        with pytest.raises(FetchError, match="certificate"):
            await web.fetch(f"https://wrong.test:{port}/")
    await web.aclose()


async def test_a_service_may_be_private_is_not_followed_and_keeps_its_password(site, configure, records, caplog):
    caplog.set_level("INFO")
    site.add("/api", redirect("/elsewhere"))
    web = Web(configure(), records)
    address = f"http://ada:hunter2@{site.host}/api"
    reply = await web.ask(address, {"q": "tides & moon"}, purpose="search", sent="tides & moon")
    [request] = site.requests
    assert reply.status == 302 and request.query == {"q": "tides & moon"}
    assert request.headers["Authorization"] == "Basic YWRhOmh1bnRlcjI="
    assert records.sent == [(site.host, "search", "tides & moon")]
    site.close()
    with pytest.raises(ServiceError, match="could not connect") as failure:
        await web.ask(address, {}, purpose="search", sent="")
    assert "hunter2" not in f"{reply.url} {failure.value} {caplog.text}" and "tides" not in caplog.text
