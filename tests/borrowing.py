"""Ways into `/mcp`: a token that the owner makes, and the owner's part in OAuth."""

import httpx

from penny.lending.addresses import is_http_on_loopback
from penny.lending.borrower import SCOPES


async def token_for(penny, name="Test app", scopes=tuple(SCOPES)):
    response = await penny.api.post("/api/apps", json={"name": name, "scopes": list(scopes)})
    assert response.status_code == 201, response.text
    return response.json()["token"]


async def answer(penny, *, approve=True, scopes=None):
    """The owner answers the newest waiting request. Gives the address that takes the answer to the app."""
    newest = (await penny.api.get("/api/consents")).json()["consents"][-1]
    response = await penny.api.post(f"/api/consents/{newest['id']}", json={"approve": approve, "scopes": scopes})
    assert response.status_code == 200, response.text
    return response.json()["redirect"]


async def consent_at(penny, address, **given):
    """All that the owner's browser does with the address that an app opens. Gives the callback's response."""
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60, follow_redirects=True) as browser:
        page = await browser.get(address)
        assert page.url.fragment.startswith("connect="), (page.url, page.text)
        redirect = await answer(penny, **given)
        assert is_http_on_loopback(redirect), redirect
        return await browser.get(redirect)


async def call_tool(penny, token, tool, /, **arguments):
    """The HTTP response."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    return await penny.api.post("/mcp", json=call, headers=headers)
