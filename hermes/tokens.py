"""Getting, renewing and revoking a profile's tokens."""

import re
import time
from dataclasses import replace

from .keeping import Grant, Profile
from .wire import PluginError, Reply, post_form

_EARLY_SECONDS = 60
_TOKEN = re.compile(r"[!-~]{1,8000}")


def current(profile: Profile, seconds: float) -> Grant:
    """Read at each use, so that a login or a logout counts at once."""
    grant = profile.grant()
    if profile.is_exposed():
        raise profile.login_needed(f"Others may read {profile.token_file}, so it is not used.")
    if grant.address != profile.address():
        raise profile.login_needed("Penny's address has changed since this profile logged in.")
    return grant if time.time() < grant.expires_at - _EARLY_SECONDS else renewed(profile, grant, seconds)


def renewed(profile: Profile, stale: Grant, seconds: float) -> Grant:
    with profile.locked(seconds):
        grant = profile.grant()
        if grant.access_token != stale.access_token:
            return grant  # Another conversation was first.
        reply = ask(grant, seconds, grant_type="refresh_token", refresh_token=grant.refresh_token)
        if reply.status in (400, 401):
            raise profile.login_needed("Penny has ended this profile's login.")
        profile.keep(grant := issued(grant, reply))
        return grant


def ask(grant: Grant, seconds: float, **fields: str) -> Reply:
    return post_form(grant.token_endpoint, {"client_id": grant.client_id, "resource": grant.resource} | fields, seconds)


def issued(grant: Grant, reply: Reply) -> Grant:
    """The grant with the tokens of this reply."""
    said = {"refresh_token": grant.refresh_token, "scope": grant.scope, "expires_in": 3600} | reply.fields
    match reply.status, said:
        case 200, {
            "access_token": str(access),
            "refresh_token": str(refresh),
            "scope": str(scope),
            "expires_in": int(lifetime),
        } if _TOKEN.fullmatch(access) and _TOKEN.fullmatch(refresh) and 0 <= lifetime < 10**10:
            expiry = time.time() + lifetime
            return replace(grant, access_token=access, refresh_token=refresh, scope=scope, expires_at=expiry)
    raise PluginError(f"Penny gave no usable token (status {reply.status}). Try again, or look at her log.")


def revoked(grant: Grant, seconds: float) -> bool:
    """Whether Penny confirmed it. The access token ends with the refresh token."""
    # The MCP SDK's endpoint wants `client_secret` to be there, even from a client that has none.
    fields = {"token": grant.refresh_token, "token_type_hint": "refresh_token", "client_secret": ""}
    try:
        return post_form(grant.revocation_endpoint, fields | {"client_id": grant.client_id}, seconds).status == 200
    except PluginError:
        return False
