"""OAuth. The SDK's handlers parse each request and check PKCE; this provider holds her rules."""

import asyncio
import math
import re
from dataclasses import dataclass

from mcp.server.auth import provider as sdk
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import InvalidScopeError, OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import request_response
from starlette.types import ASGIApp

from core.errors import InputError
from memory.apps import ACCESS_LIFETIME, Apps, Registration, Tokens
from penny.lending.addresses import MAX_ADDRESS_CHARS, is_her_resource, may_receive_codes, same_redirect
from penny.lending.borrower import SCOPES, plain_name
from penny.lending.consent import Asking, Consents, Grant
from penny.lending.discovery import origin_of

MAX_REQUEST_BYTES = 32_000
MAX_REDIRECTS = 10
MAX_STATE_CHARS = 2000
_GRANT_TYPES = ["authorization_code", "refresh_token"]


class _Client(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri and any(same_redirect(str(each), str(redirect_uri)) for each in self.redirect_uris or ()):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)

    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Clients add scopes of habit, such as `offline_access`, which are passed over."""
        if known := _known_in(requested_scope or self.scope):
            return known
        raise InvalidScopeError(f"Ask for one or more of: {' '.join(SCOPES)}")


class _Code(sdk.AuthorizationCode):
    grant: Grant


@dataclass(frozen=True)
class _Provider(sdk.OAuthAuthorizationServerProvider[_Code, sdk.RefreshToken, sdk.AccessToken]):
    apps: Apps
    consents: Consents
    exchanging: asyncio.Lock
    origin: str
    passed_over: list[str]
    """The scopes in the request that are none of hers. A client repeats them when it refreshes."""

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        uris = [str(uri) for uri in client_info.redirect_uris or ()]
        if not 0 < len(uris) <= MAX_REDIRECTS or not all(map(may_receive_codes, uris)):
            raise sdk.RegistrationError(
                "invalid_redirect_uri",
                f"Give 1 to {MAX_REDIRECTS} addresses of up to {MAX_ADDRESS_CHARS} characters, with no fragment or "
                "user name: https, http on loopback, or a scheme of the app's own.",
            )
        name = plain_name(client_info.client_name or "") or "Unnamed app"
        scopes = _known_in(client_info.scope) or list(SCOPES)
        await self.apps.register(Registration(id=client_info.client_id, name=name, redirect_uris=uris, scopes=scopes))
        # The client is sent what is set here. A secret that anyone can get proves nothing, so all are public.
        client_info.client_secret = client_info.client_secret_expires_at = None
        client_info.token_endpoint_auth_method, client_info.grant_types = "none", _GRANT_TYPES
        client_info.client_name, client_info.scope = name, " ".join(scopes)

    async def get_client(self, client_id: str) -> _Client | None:
        if not (found := await self.apps.registration(client_id)):
            return None
        return _Client(
            client_id=found.id,
            client_name=found.name,
            redirect_uris=[AnyUrl(uri) for uri in found.redirect_uris],
            scope=" ".join(found.scopes),
            token_endpoint_auth_method="none",
            grant_types=_GRANT_TYPES,
        )

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        if params.resource and not is_her_resource(params.resource, self.origin):
            raise sdk.AuthorizeError("invalid_target", _only_for(self.origin))
        if not re.fullmatch(r"[A-Za-z0-9_-]{43}", params.code_challenge):
            raise sdk.AuthorizeError("invalid_request", "code_challenge should be a SHA-256 in unpadded base64url.")
        if len(params.state or "") > MAX_STATE_CHARS:
            raise sdk.AuthorizeError("invalid_request", f"state is over {MAX_STATE_CHARS} characters.")
        asking = Asking(
            client_id=client.client_id,
            name=client.client_name or "",
            scopes=tuple(scope for scope in SCOPES if scope in (params.scopes or ())),
            redirect_uri=str(params.redirect_uri),
            named_redirect=params.redirect_uri_provided_explicitly,
            state=params.state,
            challenge=params.code_challenge,
            issuer=self.origin,
        )
        return f"{self.origin}/#connect={self.consents.ask(asking)}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> _Code | None:
        if not (grant := self.consents.granted(authorization_code)):
            return None
        return _Code(
            code=authorization_code,
            grant=grant,
            scopes=list(grant.scopes),
            expires_at=math.inf,  # Her own clock has been asked.
            client_id=grant.asking.client_id,
            code_challenge=grant.asking.challenge,
            redirect_uri=AnyUrl(grant.asking.redirect_uri),
            redirect_uri_provided_explicitly=grant.asking.named_redirect,
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: _Code
    ) -> OAuthToken:
        grant = authorization_code.grant
        async with self.exchanging:
            if grant.app_id is not None:
                await self.apps.revoke(grant.app_id)
                raise sdk.TokenError("invalid_grant", "That code was used before, so its tokens are revoked.")
            try:
                tokens = await self.apps.connect(grant.asking.name, grant.scopes, client.client_id)
            except InputError as error:
                raise sdk.TokenError("invalid_grant", str(error)) from error
            grant.app_id = tokens.app.id
        return _reply(tokens, authorization_code.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> sdk.RefreshToken | None:
        if not (app := await self.apps.issued_with(refresh_token)) or not app.client_id:
            return None
        return sdk.RefreshToken(token=refresh_token, client_id=app.client_id, scopes=[*app.scopes, *self.passed_over])

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        scopes = _known_in(" ".join(scopes)) or _known_in(" ".join(refresh_token.scopes))
        if not (tokens := await self.apps.rotate(refresh_token.token, scopes)):
            raise sdk.TokenError("invalid_grant", "That refresh token is spent or has expired. Connect anew.")
        return _reply(tokens, scopes)

    async def load_access_token(self, token: str) -> sdk.AccessToken | None:
        """Only revocation asks, so one that has expired is found too. The door checks those that are used."""
        if not (app := await self.apps.issued_with(token)) or not app.client_id:
            return None
        return sdk.AccessToken(token=token, client_id=app.client_id, scopes=app.scopes)

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        if app := await self.apps.issued_with(token.token):
            await self.apps.revoke(app.id)


def endpoints(apps: Apps, consents: Consents) -> ASGIApp:
    """The SDK's own routes would fix one issuer at the start, and she may be reached under several names."""
    exchanging = asyncio.Lock()

    async def handle(request: Request) -> Response:
        form = await request.form() if request.scope["path"] != "/register" else FormData()
        unknown = [scope for scope in str(form.get("scope", "")).split() if scope not in SCOPES]
        provider = _Provider(apps, consents, exchanging, origin := origin_of(request), unknown)
        match request.scope["path"]:
            case "/register":
                return await RegistrationHandler(provider, ClientRegistrationOptions(enabled=True)).handle(request)
            case "/authorize":
                return await AuthorizationHandler(provider).handle(request)
            case "/revoke":
                return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)
        if (resource := form.get("resource")) and not is_her_resource(str(resource), origin):
            return JSONResponse({"error": "invalid_target", "error_description": _only_for(origin)}, 400)
        response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
        return response

    return RequestBodyLimitMiddleware(request_response(handle), MAX_REQUEST_BYTES)


def _known_in(scope: str | None) -> list[str]:
    return [known for known in SCOPES if known in (scope or "").split()]


def _only_for(origin: str) -> str:
    return f"Tokens are given only for {origin}/mcp."


def _reply(tokens: Tokens, scopes: list[str]) -> OAuthToken:
    seconds = int(ACCESS_LIFETIME.total_seconds())
    return OAuthToken(
        access_token=tokens.access, refresh_token=tokens.refresh, expires_in=seconds, scope=" ".join(scopes)
    )
