"""Decides which addresses a page may be fetched from."""

import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from core.errors import FetchError, RefusedError
from tools.threads import detached
from tools.web.urls import DEFAULT_PORTS, MAX_URL_CHARS

Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""From a host's name to its IP addresses. Raises `OSError` where there are none."""

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_NOT_PUBLIC = (
    # Special ranges that some releases of Python 3.11 count as global.
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("2001::/23"),
    ip_network("2002::/16"),
    ip_network("3fff::/20"),
    # Azure's host agent has a public number, but answers only its own guest.
    ip_network("168.63.129.16/32"),
)
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


async def system_resolver(host: str) -> list[str]:
    if host.lower().removesuffix(".").endswith(".localhost"):  # As in browsers (RFC 6761). Not every system knows.
        return ["127.0.0.1", "::1"]
    answers = await detached(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [str(answer[4][0]) for answer in answers]


def checked_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """`text` as an address that may be asked for. `base` is the page that redirected to it."""
    if len(text) > MAX_URL_CHARS:
        raise FetchError(f"That address is longer than {MAX_URL_CHARS:,} characters. Use a shorter link to the page.")
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        well_formed = bool(url.host) and b"%" not in url.raw_host and (url.port is None or 0 < url.port < 65_536)
    except (httpx.InvalidURL, ValueError):
        raise FetchError("That is not a valid web address. Check how it is spelled.") from None
    if url.scheme not in DEFAULT_PORTS:
        raise RefusedError("I only read addresses that begin with http:// or https://.")
    if not well_formed:
        raise FetchError("That is not a valid web address. Check its host and port.")
    if url.userinfo:
        raise RefusedError("I do not open addresses that hold a user name or password. Send it without them.")
    return url.copy_with(fragment=None)


async def permitted_addresses(url: httpx.URL, resolve: Resolver, allowed: Collection[str]) -> list[str]:
    """The IP addresses to connect to. Asking the name again later could give others, so these must be used."""
    name, host = url.raw_host.decode("ascii"), url.netloc.decode("ascii")
    try:
        literal = _literal(name)
        addresses = [literal] if literal else [ip_address(answer) for answer in await resolve(name)]
    except (OSError, ValueError):
        addresses = []
    if not addresses:
        raise FetchError(f"I could not find {host}. Check the address, and that this machine is online.")
    if not all(map(is_public, addresses)) and not _is_listed(url, allowed):
        raise RefusedError(f"{host} is a private address. To let me read it, add {host} to FETCH_ALLOW_HOSTS.")
    return list(dict.fromkeys(map(str, addresses)))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = IPv4Address(address.packed[-4:])
        if address in _NAT64:  # On a network with IPv6 only, every IPv4 site looks like this.
            return is_public(inner)
        if address not in _GLOBAL_UNICAST or (address.packed[8:12] in _ISATAP_MARKS and not is_public(inner)):
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _NOT_PUBLIC)


def _literal(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    with suppress(OSError):  # The C library also reads `2130706433`, `0x7f.1` and `127.1` as addresses.
        return IPv4Address(socket.inet_aton(name.removesuffix(".")))
    return None


def _is_listed(url: httpx.URL, allowed: Collection[str]) -> bool:
    port = url.port or DEFAULT_PORTS[url.scheme]
    names = {f"[{name}]" if ":" in name else name.removesuffix(".") for name in (url.host, url.raw_host.decode())}
    return any(name.lower() in allowed or f"{name.lower()}:{port}" in allowed for name in names)
