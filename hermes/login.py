"""Logging a profile in and out: OAuth with discovery, registration and PKCE."""

import base64
import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from .callback import listening
from .keeping import Grant, Profile
from .offer import TOOLS
from .tokens import ask, issued, revoked
from .wire import SECONDS, PluginError, get, is_at, origin_of, post_json

CONSENT_SECONDS = 180
_SCOPE = " ".join(tool.scope for tool in TOOLS.values())
_ENDPOINTS = ("issuer", "authorization_endpoint", "registration_endpoint", "token_endpoint", "revocation_endpoint")


def log_in(profile: Profile, url: str | None, show: Callable[[str], None], seconds: float = CONSENT_SECONDS) -> Grant:
    """`show` is given the link for the owner to open. An earlier login stands until this one has worked."""
    address = origin_of(url) if url else profile.address()
    server = _discover(address)
    verifier = secrets.token_urlsafe(64)
    with listening() as callback:
        grant = Grant(
            profile=str(profile.home),
            address=address,
            resource=server["resource"],
            token_endpoint=server["token_endpoint"],
            revocation_endpoint=server["revocation_endpoint"],
            client_id=_register(server["registration_endpoint"], profile.name, callback.url),
            scope=_SCOPE,
        )
        request = {
            "response_type": "code",
            "client_id": grant.client_id,
            "redirect_uri": callback.url,
            "scope": grant.scope,
            "resource": grant.resource,
            "state": callback.state,
            "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"="),
            "code_challenge_method": "S256",
        }
        show(f"{server['authorization_endpoint']}?{urlencode(request)}")
        code = _code_in(callback.answer(seconds), server["issuer"])
    proof = {"code": code, "code_verifier": verifier, "redirect_uri": callback.url}
    grant = issued(grant, ask(grant, SECONDS, grant_type="authorization_code", **proof))
    if earlier := _swap(profile, grant):
        revoked(earlier, SECONDS)
    return grant


def log_out(profile: Profile) -> bool:
    """The tokens go in any case. Gives whether Penny also revoked them."""
    earlier = _swap(profile, None)
    return earlier is not None and revoked(earlier, SECONDS)


def _swap(profile: Profile, grant: Grant | None) -> Grant | None:
    earlier = None
    with profile.locked(2 * SECONDS):
        with suppress(PluginError):
            earlier = profile.grant()
        if grant:
            profile.keep(grant)
        else:
            profile.forget()
    return earlier


def _discover(address: str) -> dict[str, Any]:
    resource = _document(address, "oauth-protected-resource/mcp", "authorization_servers")
    server = _document(address, "oauth-authorization-server", "issuer") | {"resource": resource.get("resource")}
    issuers = resource["authorization_servers"]
    named = [*(issuers if isinstance(issuers, list) else [None]), *map(server.get, ("resource", *_ENDPOINTS))]
    if not all(is_at(address, url) for url in named):
        raise PluginError(f"{address} would have the login go elsewhere. Give Penny's own address with --url.")
    return server


def _document(address: str, name: str, needed: str) -> dict[str, Any]:
    reply = get(f"{address}/.well-known/{name}", SECONDS)
    if reply.status != 200 or needed not in reply.fields:
        raise PluginError(f"{address} offers no login (status {reply.status}). Give Penny's address with --url.")
    return reply.fields


def _register(endpoint: str, name: str, redirect: str) -> str:
    client = {
        "client_name": name,
        "redirect_uris": [redirect],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
        "scope": _SCOPE,
    }
    reply = post_json(endpoint, client, SECONDS)
    if reply.status not in (200, 201) or not isinstance(client_id := reply.fields.get("client_id"), str):
        raise PluginError(f"Penny would not register Hermes (status {reply.status}). Try later, or look at her log.")
    return client_id


def _code_in(answer: dict[str, str], issuer: str) -> str:
    if answer.get("iss", issuer).rstrip("/") != issuer.rstrip("/"):
        raise PluginError("The answer came from another server than Penny, and was not used. Log in again.")
    if answer.get("error") == "access_denied":
        raise PluginError("You declined, so nothing has changed.")
    if "code" not in answer:
        raise PluginError("Penny turned the login down. Her log has the details.")
    return answer["code"]
