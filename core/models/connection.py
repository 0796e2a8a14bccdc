"""How the HTTP clients for model servers and the hub are set up."""

import ssl
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import httpx

from core.errors import ModelError
from core.models.endpoint import is_loopback

Client = TypeVar("Client")


@cache
def _certificates() -> ssl.SSLContext:
    """Loaded once, because it takes longer than a request on loopback."""
    return httpx.create_ssl_context()


def open_client(kind: Callable[..., Client], url: str, **options: Any) -> Client:
    """A client that obeys the owner's proxy variables, except on loopback."""
    try:
        return kind(verify=_certificates(), trust_env=not is_loopback(url), **options)
    except (ImportError, ValueError, OSError) as error:
        raise ModelError(
            "The proxy or the certificates that the environment names cannot be used. "
            "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from error
