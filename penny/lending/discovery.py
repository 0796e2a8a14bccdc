"""What tells a client how to get a token. All is written for the address under which she was reached."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from penny.lending.borrower import SCOPES

_RESOURCE = "/.well-known/oauth-protected-resource"


def origin_of(request: Request) -> str:
    """The guard has checked the host. A false word on the scheme misleads only whoever sent it."""
    forwarded = request.headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower()
    return f"{'https' if forwarded == 'https' else 'http'}://{request.headers['host'].lower()}"


def challenge(request: Request) -> JSONResponse:
    fields = f'resource_metadata="{origin_of(request)}{_RESOURCE}/mcp", scope="{" ".join(SCOPES)}"'
    told = "Connect with OAuth, or send Authorization: Bearer TOKEN with a token from `penny apps add`."
    if "authorization" in request.headers:
        fields, told = f'error="invalid_token", {fields}', f"That token is wrong, expired or revoked. {told}"
    body = {"error": "invalid_token", "error_description": told}
    return JSONResponse(body, 401, {"WWW-Authenticate": f"Bearer {fields}"})


async def _resource(request: Request) -> JSONResponse:
    origin = origin_of(request)
    return JSONResponse(
        {
            "resource": f"{origin}/mcp",
            "resource_name": "Penny",
            "authorization_servers": [origin],
            "scopes_supported": list(SCOPES),
            "bearer_methods_supported": ["header"],
        }
    )


async def _issuer(request: Request) -> JSONResponse:
    origin = origin_of(request)
    return JSONResponse(
        {
            "issuer": origin,
            "authorization_endpoint": f"{origin}/authorize",
            "token_endpoint": f"{origin}/token",
            "registration_endpoint": f"{origin}/register",
            "revocation_endpoint": f"{origin}/revoke",
            "scopes_supported": list(SCOPES),
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
        }
    )


ROUTES = [
    Route(_RESOURCE, _resource),
    Route(f"{_RESOURCE}/mcp", _resource),
    Route("/.well-known/oauth-authorization-server", _issuer),
]
