"""The SDK's server, which speaks both generations of the protocol."""

from contextvars import ContextVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from starlette import types as asgi

from nodes.services import Services
from penny import __version__
from penny.lending.borrower import Borrower, Scope
from penny.lending.tools import add_tools

MAX_CALL_BYTES = 1_000_000
_INSTRUCTIONS = "The user's own long-term memory, which Penny keeps on their machine."
_CHECKED_BY_THE_GUARD = TransportSecuritySettings(enable_dns_rebinding_protection=False)

_caller: ContextVar[Borrower] = ContextVar("caller")


def _borrower(scope: Scope) -> Borrower:
    if scope not in (caller := _caller.get()).scopes:
        raise ToolError(f"This app was not given the scope {scope}. The owner can connect it again, and allow that.")
    return caller


class Server:
    def __init__(self, services: Services) -> None:
        self._server = MCPServer(
            "penny", "Penny", instructions=_INSTRUCTIONS, version=__version__, log_level=None, subscriptions=False
        )
        add_tools(self._server, services, _borrower)

    async def __call__(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        """Each request has a transport of its own, so nothing outlives it, and no caller can be taken for another."""
        _caller.set(scope["state"]["borrower"])
        app = self._server.streamable_http_app(
            streamable_http_path=scope["path"],
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_CALL_BYTES,
            transport_security=_CHECKED_BY_THE_GUARD,
        )
        async with self._server.session_manager.run():
            await app(scope, receive, send)
