"""Whether she is running. If so, she is told what the doctor sent, for her ledger."""

from contextlib import suppress

import httpx

from core.settings import Settings
from penny.home import Home
from penny.operations.probes import Finding, Outings

_SECONDS = 10


async def running(settings: Settings, outings: Outings) -> list[Finding]:
    home = Home(settings.penny_home)
    if settings.penny_home.is_dir() and (address := home.address()):
        # The address outlives a Penny who was killed, so the token goes only to what answers as she does.
        with suppress(httpx.NetworkError, httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.ProtocolError):
            async with httpx.AsyncClient(base_url=address, trust_env=False, verify=False, timeout=_SECONDS) as http:
                try:
                    if (await http.get("/health")).content == b'{"status":"ok"}':
                        return [await _tell(http, home, outings)]
                except httpx.TimeoutException:
                    return [Finding("running", "fail", f"She does not answer at {address}.", "Restart her.")]
    return [Finding("running", "ok", "She is not running, so what these checks sent is in no ledger.")]


async def _tell(http: httpx.AsyncClient, home: Home, outings: Outings) -> Finding:
    headers, address = {"Authorization": f"Bearer {home.token()}"}, str(http.base_url).rstrip("/")
    entries = [{"host": host, "purpose": purpose, "sent": sent} for host, purpose, sent in outings.entries]
    response = await http.post("/api/doctor/outings", json={"entries": entries}, headers=headers)
    if response.is_success:
        return Finding("running", "ok", f"She answers at {address}.")
    detail = f"She is at {address}, but did not note these checks in her ledger ({response.status_code})."
    return Finding("running", "warn", detail, "Restart her, since her token or her version may have changed.")
