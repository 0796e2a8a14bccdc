"""What the commands of `penny apps` do."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import Any, Concatenate, ParamSpec
from urllib.parse import parse_qs, urlsplit

import httpx

from core.environment import read_environment
from core.errors import InputError, PennyError
from core.markup import printable
from penny.client import Client
from penny.lending.addresses import is_http_on_loopback
from penny.lending.borrower import SCOPES, Scope

P = ParamSpec("P")

_PATIENCE_SECONDS = 30


def run(command: Callable[Concatenate[Client, P], Awaitable[None]], *args: P.args, **kwargs: P.kwargs) -> None:
    async def connected() -> None:
        async with Client(read_environment(), "api") as client:
            await command(client, *args, **kwargs)

    asyncio.run(connected())


def checked(options: list[str]) -> list[Scope]:
    scopes = " ".join(options).replace(",", " ").split()
    if not scopes or not set(scopes) <= set(SCOPES):
        raise InputError(f"Give --scope for each thing that the app may do:\n{_listed(SCOPES)}")
    return [scope for scope in SCOPES if scope in scopes]


async def show(client: Client) -> None:
    lines = [_line(app) for app in (await client.request("GET", "/api/apps"))["apps"]]
    print("\n".join(lines) or "No app is connected. Point one at /mcp, or make it a token with `penny apps add`.")
    for consent in (await client.request("GET", "/api/consents"))["consents"]:
        print(f"“{consent['name']}” waits for an answer: penny apps approve {consent['id']}")


async def add(client: Client, name: str, scopes: list[Scope]) -> None:
    """The token alone goes to standard output, so that a script can take it."""
    added = await client.request("POST", "/api/apps", {"name": name, "scopes": scopes})
    print(added["token"], flush=True)
    print(
        f"This token is shown only now. Have “{added['app']['name']}” send it to {client.address}/mcp "
        "as Authorization: Bearer TOKEN.",
        file=sys.stderr,
    )


async def revoke(client: Client, which: str) -> None:
    apps = (await client.request("GET", "/api/apps"))["apps"]
    named = [app for app in apps if app["name"].casefold() == which.strip().casefold()]
    match [app for app in apps if str(app["id"]) == which] or named:
        case [app]:
            await client.request("DELETE", f"/api/apps/{app['id']}")
            print(f"“{app['name']}” has no access any more. Its notes stay.")
        case []:
            raise InputError("There is no such app. `penny apps` lists them.")
        case _:
            raise InputError("\n".join(["Several have that name. Give the number of one:", *map(_line, named)]))


async def approve(client: Client, which: str | None, scopes: list[Scope] | None, yes: bool) -> None:
    consent = await _chosen(client, which)
    if scopes and not set(scopes) <= set(consent["scopes"]):
        raise InputError(f"It asked only for {', '.join(consent['scopes'])}. Choose among those.")
    offered = {scope: what for scope, what in consent["scopes"].items() if not scopes or scope in scopes}
    print(f"An app that calls itself “{consent['name']}” would be allowed to:\n{_listed(offered)}")
    print(printable(f"Your answer goes to {consent['destination']}: {consent['redirect_uri']}"))
    allowed = yes or _agrees()
    answer = {"approve": allowed, "scopes": list(offered)}
    redirect = (await client.request("POST", f"/api/consents/{consent['id']}", answer))["redirect"]
    outcome = "Allowed" if allowed else "Denied"
    if await _delivered(redirect):
        print(f"{outcome}, and the app has been told.")
    else:
        print(printable(f"{outcome}. To tell the app, open this where it runs, within five minutes:\n{redirect}"))


async def _chosen(client: Client, which: str | None) -> Any:
    waiting_id = await _opened(client, which.strip()) if which and "://" in which else which
    waiting = (await client.request("GET", "/api/consents"))["consents"]
    match [consent for consent in waiting if waiting_id in (None, consent["id"])]:
        case [consent]:
            return consent
        case []:
            raise InputError("No such request waits. Give the address that the app asks you to open, in quotes.")
    lines = [f"  {each['id']}  “{each['name']}”, answered at {each['destination']}" for each in waiting]
    raise InputError("\n".join(["Several wait. Give the id of one:", *lines]))


async def _opened(client: Client, address: str) -> str:
    """The id of the request that opening it starts. Whatever host it names, only this Penny is asked."""
    try:
        url = httpx.URL(address)
        if url.path == "/authorize":
            headers = {"Host": url.netloc.decode(), "X-Forwarded-Proto": url.scheme}
            response = await _get(f"{client.address}{url.raw_path.decode()}", headers)
            if not response.is_redirect:
                told = response.json()
                raise InputError(f"Penny refuses that request: {told.get('error_description') or told.get('detail')}")
            address = response.headers["location"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise PennyError("That address could not be opened. Copy all of it, and put it in quotes.") from error
    parts = urlsplit(address)
    if told := parse_qs(parts.query).get("error_description"):
        raise InputError(f"Penny refuses that request: {told[0]}")
    return parts.fragment.removeprefix("connect=")


def _agrees() -> bool:
    try:
        return input("Allow it? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise InputError("\nNobody answered, so the request still waits. To allow it unasked, add --yes.") from None


async def _delivered(redirect: str) -> bool:
    """As a browser on this machine would. Any other address is the owner's to open."""
    try:
        return is_http_on_loopback(redirect) and not (await _get(redirect)).is_error
    except httpx.HTTPError:
        return False


async def _get(url: str, headers: dict[str, str] | None = None) -> httpx.Response:
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=_PATIENCE_SECONDS) as http:
        return await http.get(url, headers=headers)


def _listed(scopes: Mapping[Any, str]) -> str:
    return "\n".join(f"  {scope:<13} {what}" for scope, what in scopes.items())


def _line(app: Mapping[str, Any]) -> str:
    used = app["last_used"] and f"last used {datetime.fromisoformat(app['last_used']).astimezone():%d %b %Y %H:%M}"
    return f"{app['id']:>3}  {app['name']} ({', '.join(app['scopes'])}), {used or 'never used'}"
