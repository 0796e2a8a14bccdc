"""`/mcp` and the OAuth routes. They check their callers themselves, behind the guard's Host and Origin checks."""

import asyncio
import secrets
from collections.abc import Callable

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from nodes.services import Services
from penny.lending import discovery
from penny.lending.borrower import SCOPES, Borrower
from penny.lending.consent import Consents
from penny.lending.naming import named_in


def routes(services: Services, consents: Consents, owners_token: str) -> list[Route]:
    def load_server() -> ASGIApp:
        from penny.lending.server import Server

        return Server(services)

    def load_oauth() -> ASGIApp:
        from penny.lending.oauth import endpoints

        return endpoints(services.memory.apps, consents)

    server, oauth = _Admitting(_Late(load_server), services, owners_token), _Late(load_oauth)
    return [
        *(Route(path, server) for path in ("/mcp", "/mcp/")),
        Route("/authorize", oauth, methods=["GET", "POST"]),
        *(Route(path, oauth, methods=["POST"]) for path in ("/register", "/token", "/revoke")),
        *discovery.ROUTES,
    ]


class _Late:
    """The SDK takes seconds to import, so that is done at the first request, and off the event loop."""

    def __init__(self, load: Callable[[], ASGIApp]) -> None:
        self._load, self._loading = load, asyncio.Lock()
        self._app: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            self._app = self._app or await asyncio.to_thread(self._load)
        await self._app(scope, receive, send)


class _Admitting:
    """Lets in the owner's token and an app's, and notes which borrower is asking."""

    def __init__(self, app: ASGIApp, services: Services, owners_token: str) -> None:
        self._app, self._apps, self._owners_token = app, services.memory.apps, owners_token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        request.state.borrower = await self._holder_of(token.strip(), request) if scheme.lower() == "bearer" else None
        await (self._app if request.state.borrower else discovery.challenge(request))(scope, receive, send)

    async def _holder_of(self, token: str, request: Request) -> Borrower | None:
        if token and secrets.compare_digest(token.encode(), self._owners_token):
            return named_in(request.headers)
        app = await self._apps.using(token)
        return Borrower(app.name, frozenset(scope for scope in SCOPES if scope in app.scopes)) if app else None
