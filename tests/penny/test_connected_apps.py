"""Who gets through `/mcp`, and how."""

import asyncio
import base64
import hashlib

import httpx
import pytest

from memory.apps import MAX_IDLE_CLIENTS, Registration
from penny.cli import connecting
from penny.client import Client
from penny.lending.addresses import is_her_resource, may_receive_codes, same_redirect
from penny.lending.borrower import plain_name
from tests.borrowing import answer, call_tool, consent_at, token_for

CALLBACK = "http://127.0.0.1:1/back"  # Never opened.
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
NOTE = {
    "content": "The boiler is serviced by Okafor Heating.",
    "questions": ["Who services the boiler?", "Which firm does the heating?", "Whom do I ring about the boiler?"],
}


class App:
    """An OAuth client, step by step."""

    def __init__(self, penny, callback=CALLBACK):
        self.penny, self.callback, self.id = penny, callback, None

    async def send(self, method, path, **given):
        request = self.penny.api.build_request(method, path, **given)
        del request.headers["Authorization"]
        return await self.penny.api.send(request)

    async def register(self, **metadata):
        metadata = {"client_name": "Editor", "redirect_uris": [self.callback]} | metadata
        response = await self.send("POST", "/register", json=metadata)
        self.id = response.json().get("client_id")
        return response

    def address(self, **changes):
        asked = {"response_type": "code", "client_id": self.id, "redirect_uri": self.callback, "state": "a b&c"}
        asked |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
        return str(self.penny.api.base_url.copy_with(path="/authorize", params=asked | changes))

    async def authorize(self, **changes):
        return await self.send("GET", self.address(**changes))

    async def code(self, scopes=None):
        await self.authorize()
        return httpx.URL(await answer(self.penny, scopes=scopes)).params["code"]

    async def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": self.callback} | changes
        return await self._token(grant_type="authorization_code", **form)

    async def refresh(self, tokens, **changes):
        return await self._token(grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    async def gets_in(self, tokens):
        return (await call_tool(self.penny, tokens["access_token"], "penny_profile")).is_success

    async def _token(self, **form):
        return (await self.send("POST", "/token", data={"client_id": self.id} | form)).json()


async def connected(penny):
    return (await penny.api.get("/api/apps")).json()["apps"]


@pytest.mark.slow
async def test_the_official_client_completes_oauth_and_calls_all_three_tools(penny):
    import mcp
    from mcp.client.oauth import BrowserAuth

    visits = []

    async def open_url(address):
        visits.append(asyncio.create_task(consent_at(penny, address)))

    auth, address = BrowserAuth("Editor", open_url=open_url), str(penny.api.base_url.join("/mcp"))
    async with asyncio.timeout(60):
        async with mcp.Client(address, auth=auth) as client:
            assert client.protocol_version >= "2026-07-28"
            assert not (await client.call_tool("penny_profile")).is_error
            assert (await client.call_tool("penny_remember", NOTE)).structured_content["origin"] == "Editor"
        penny.clock.advance(hours=2)
        async with mcp.Client(address, auth=auth, mode="legacy") as client:
            assert client.protocol_version < "2026-07-28"
            assert "Okafor" in (await client.call_tool("penny_search", {"query": "boiler"})).content[0].text

    assert len(await asyncio.gather(*visits)) == 1, "the expired token was refreshed without the owner"
    [app] = await connected(penny)
    assert app["name"] == "Editor" and len(app["scopes"]) == 3 and app["last_used"] > app["connected"]


async def test_a_token_has_its_scopes_at_mcp_and_nothing_else_until_it_is_revoked(penny, home):
    reader, writer = await token_for(penny, "Reader", ["notes:read"]), await token_for(penny, "Writer")
    refused, saved = await asyncio.gather(*(call_tool(penny, t, "penny_remember", **NOTE) for t in (reader, writer)))
    assert refused.json()["result"]["isError"] and "not given the scope notes:write" in refused.text
    assert saved.json()["result"]["structuredContent"]["origin"] == "Writer"
    assert "Okafor" in (await call_tool(penny, reader, "penny_search", query="boiler")).text

    for path in ("/api/messages", "/api/apps", "/api/consents", "/openapi.json", "/ws"):
        assert (await penny.api.get(path, headers={"Authorization": f"Bearer {writer}"})).status_code == 401
    as_another = {"Authorization": f"Bearer {reader}", "Penny-Client": "Writer", "Penny-Scope": "profile:read"}
    asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "penny_profile"}}
    assert "not given the scope" in (await penny.api.post("/mcp/", json=asked, headers=as_another)).text
    _, browsers = await penny.memory.devices.add("Laptop")
    assert (await call_tool(penny, browsers, "penny_profile")).status_code == 401
    for foreign in ({"Origin": "https://other.example"}, {"Host": "other.example"}, {"Host": 'a"@localhost'}):
        assert (await penny.api.post("/mcp", json={}, headers=foreign)).status_code == 403
    assert (await call_tool(penny, writer, "penny_search", query="x" * 1_100_000)).status_code == 413

    await penny.api.delete("/api/apps/1")
    revoked = await call_tool(penny, reader, "penny_search", query="boiler")
    assert revoked.status_code == 401 and 'error="invalid_token"' in revoked.headers["WWW-Authenticate"]
    penny.clock.advance(days=400)
    for token in (writer, (home / "token").read_text().strip()):
        assert not (await call_tool(penny, token, "penny_profile")).json()["result"]["isError"]
    assert not [file for file in home.rglob("*") if file.is_file() and writer.encode() in file.read_bytes()]


async def test_codes_and_refresh_tokens_work_once_and_only_for_their_client(penny, home):
    app, other = App(penny), App(penny)
    await other.register()
    assert "client_secret" not in (await app.register()).json()
    code = await app.code(["profile:read", "notes:read"])
    assert (await other.exchange(code))["error"] == "invalid_grant"
    assert (await app.exchange(code, code_verifier="w" * 43))["error"] == "invalid_grant"
    assert (await app.exchange(code, resource="https://other.example/mcp"))["error"] == "invalid_target"
    first = await app.exchange(code)
    assert first["scope"] == "profile:read notes:read" and await app.gets_in(first)
    assert (await app.exchange(code))["error"] == "invalid_grant" and not await app.gets_in(first)

    first = await app.exchange(await app.code(["profile:read", "notes:read"]))
    penny.clock.advance(hours=1)
    assert not await app.gets_in(first) and not await app.gets_in({"access_token": first["refresh_token"]})
    assert (await other.refresh(first))["error"] == "invalid_grant"
    assert (await app.refresh(first, scope="notes:write"))["error"] == "invalid_scope"
    second = await app.refresh(first, scope="notes:read offline_access")
    assert second["scope"] == "notes:read"
    assert "not given the scope" in (await call_tool(penny, second["access_token"], "penny_profile")).text
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert not [part for part in (second["access_token"], *second["refresh_token"].split(".")) if part.encode() in kept]
    assert (await app.refresh(first))["error"] == "invalid_grant"
    assert not await app.gets_in(second) and not await connected(penny)

    for kind in ("access_token", "refresh_token"):
        tokens = await app.exchange(await app.code())
        for asker, still_in in ((other, True), (app, False)):
            await asker.send("POST", "/revoke", data={"client_id": asker.id, "token": tokens[kind]})
            assert await app.gets_in(tokens) == still_in

    tokens = await app.exchange(await app.code(["notes:read"]))
    assert (await app.refresh(tokens, scope="offline_access"))["scope"] == "notes:read"

    tokens, late = await app.exchange(await app.code()), await app.code()
    penny.clock.advance(minutes=5)
    assert (await app.exchange(late))["error"] == "invalid_grant"
    penny.clock.advance(days=90)
    assert (await app.refresh(tokens))["error"] == "invalid_grant"
    assert (await other.authorize()).status_code == 400, "it was never approved, so it has expired"
    for number in range(MAX_IDLE_CLIENTS + 1):
        await penny.memory.apps.register(Registration(id=str(number), name="Flood", redirect_uris=[], scopes=[]))
    assert not await penny.memory.apps.registration("0") and await penny.memory.apps.registration("1")
    assert await app.gets_in(await app.exchange(await app.code()))


async def test_discovery_follows_the_address_and_only_the_owner_answers(world, capsys):
    await world.start(API_ALLOW_HOSTS="penny.example")
    try:
        await discovers(app := App(world, f"{world.site.url}/back"))
        await refuses(app)
        await answers_in_the_terminal(app, capsys)
    finally:
        await world.stop()


async def discovers(app):
    proxied, origin = {"Host": "penny.example", "X-Forwarded-Proto": "https"}, "https://penny.example"
    challenge = (await app.send("POST", "/mcp", headers=proxied)).headers["WWW-Authenticate"]
    assert f'resource_metadata="{origin}/.well-known/oauth-protected-resource/mcp"' in challenge
    resource = (await app.send("GET", "/.well-known/oauth-protected-resource/mcp", headers=proxied)).json()
    issuer = (await app.send("GET", "/.well-known/oauth-authorization-server", headers=proxied)).json()
    assert resource["resource"] == f"{origin}/mcp" and resource["authorization_servers"] == [issuer["issuer"]]
    assert issuer["token_endpoint"] == f"{origin}/token"


async def refuses(app):
    for unfit in (["javascript:alert(1)"], None):
        assert (await app.register(redirect_uris=unfit)).json()["error"] == "invalid_redirect_uri"
    unreadable = await app.send("POST", "/authorize", headers={"Content-Type": "multipart/form-data"})
    assert unreadable.status_code == 400 and "boundary" in unreadable.text
    assert (await app.send("POST", "/register", content=b" " * 40_000)).status_code == 413
    await app.register(scope="notes:read offline_access")
    assert (await app.authorize(redirect_uri="https://other.example/back")).status_code == 400
    for wrong, error in (
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge": ""}, "invalid_request"),
        ({"scope": "admin"}, "invalid_scope"),
    ):
        assert httpx.URL((await app.authorize(**wrong)).headers["Location"]).params["error"] == error

    page = httpx.URL((await app.authorize()).headers["Location"])
    assert "frame-ancestors 'none'" in (await app.send("GET", page)).headers["Content-Security-Policy"]
    path, api = f"/api/consents/{page.fragment.removeprefix('connect=')}", app.penny.api
    assert (await app.send("POST", path, json={"approve": True})).status_code == 401
    assert (await api.post(path, json={"approve": True, "scopes": ["notes:write"]})).status_code == 422
    denied = httpx.URL(await answer(app.penny, approve=False)).params
    assert (denied["error"], denied["state"]) == ("access_denied", "a b&c") and "code" not in denied
    assert (await api.post(path, json={"approve": True})).status_code == 404
    await app.authorize()
    app.penny.clock.advance(minutes=10)
    assert not (await api.get("/api/consents")).json()["consents"]


async def answers_in_the_terminal(app, capsys):
    async with Client({"PENNY_HOME": str(app.penny.services.settings.penny_home)}, "api") as terminal:
        await connecting.approve(terminal, app.address(scope="notes:read notes:write"), ["notes:write"], True)
        tokens = await app.exchange(app.penny.site.requests[-1].query["code"])
        await connecting.show(terminal)
        assert "Editor (notes:write), never used" in capsys.readouterr().out and await app.gets_in(tokens)
        await connecting.revoke(terminal, "editor")
        assert not await app.gets_in(tokens)


@pytest.mark.parametrize(
    ("uri", "fit"),
    [
        *((uri, True) for uri in ("http://[::1]:5/a", "http://localhost/", "https://a.example/b?c", "org.editor:/a")),
        *((uri, False) for uri in ("http://a.example/", "http://127.0.0.1.a.example/", "https://me@a.example/")),
        *((uri, False) for uri in ("https://a.example/#", "data:text/html,a", "file:///a", "app:" + "a" * 2000)),
    ],
)
def test_where_a_code_may_go(uri, fit):
    assert may_receive_codes(uri) == fit


def test_only_a_loopback_port_may_differ_from_what_was_registered():
    assert same_redirect(CALLBACK, "http://127.0.0.1:2/back")
    assert not same_redirect(CALLBACK, "http://127.0.0.1:1/elsewhere")
    assert not same_redirect("https://a.example/", "https://a.example:8443/")


def test_her_resource_in_its_spellings():
    assert is_her_resource("https://Penny.example:443/mcp/", "https://penny.example")
    assert not is_her_resource("https://penny.example:8443/mcp", "https://penny.example")


def test_a_name_is_one_plain_line():
    assert plain_name(" Ed\u202e\x1bitor\n two") == "Editor two" and len(plain_name("a" * 99)) == 60
