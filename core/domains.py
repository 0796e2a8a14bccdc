"""Which sites she may open in the owner's browser: how a name is spelled, and which rule holds for it."""

import re
import socket
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Literal
from urllib.parse import urlsplit

import idna
from publicsuffixlist import PublicSuffixList
from pydantic import BaseModel

from core.errors import InputError
from core.messages import Time

MAX_TYPED_CHARS = 8000
"""Room for a pasted address."""
MAX_DOMAIN_CHARS = 253

Permission = Literal["allowed", "blocked"]

_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}")
_NO_DOMAIN = "That is no domain. Give one such as example.org, or paste a page's address."


class Rule(BaseModel, frozen=True, from_attributes=True):
    domain: str
    permission: Permission
    time: Time


def spelled(host: str) -> str:
    """The one spelling of a host: lower-case ASCII, in which a look-alike from another alphabet shows as `xn--`."""
    with suppress(ValueError):
        address = IPv6Address(host)
        return str(address.ipv4_mapped or address)
    try:
        name = (host if host.isascii() else idna.encode(host, uts46=True).decode()).lower().removesuffix(".")
    except UnicodeError:
        raise InputError(_NO_DOMAIN) from None
    if re.fullmatch(r"[0-9][0-9a-fx.]*", name):
        with suppress(OSError):  # A browser also reads `127.1` and `0x7f000001` as addresses.
            return str(IPv4Address(socket.inet_aton(name)))
    if len(name) > MAX_DOMAIN_CHARS or not _NAME.fullmatch(name):
        raise InputError(_NO_DOMAIN)
    return name


def domain_in(typed: str) -> str:
    """The domain that the owner means by a name or a pasted address, if a rule may be set on it."""
    text = typed.strip().removeprefix("*").removeprefix(".")
    if len(text) > MAX_TYPED_CHARS or re.search(r"[\s\\]", text):
        raise InputError(_NO_DOMAIN)
    try:
        parts = urlsplit(text if "://" in text else f"//[{text}]" if _is_ipv6(text) else f"//{text}")
        host, _port = parts.hostname or "", parts.port
    except ValueError:
        raise InputError(_NO_DOMAIN) from None
    if is_shared(domain := spelled(host)):
        raise InputError(f"{domain} is shared by many owners' sites. Name one of them, such as example.{domain}.")
    return domain


def is_shared(domain: str) -> bool:
    """Whether it is a public suffix, such as `com`, `co.uk` or `github.io`."""
    return not _is_address(domain) and _suffixes().publicsuffix(domain, accept_unknown=False) == domain


def site_of(host: str) -> str:
    """The widest domain that has the same owner as `host`."""
    return host if _is_address(host) else _suffixes().privatesuffix(host) or host


def covering(host: str) -> list[str]:
    """The domains whose rules hold for `host`, the most specific first."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - site_of(host).count("."))]


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False


def _is_ipv6(text: str) -> bool:
    return ":" in text and _is_address(text)


@cache
def _suffixes() -> PublicSuffixList:
    """The copy that comes with the library. It is never fetched."""
    return PublicSuffixList()
