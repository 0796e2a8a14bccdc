"""A real MCP server, made with the official SDK, as a process of its own: on stdio, or on a socket that it is handed.

It notes each call in the file that `CALLS` names.
"""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-P", __file__]
TOKEN = "harbour-0123456789"


@contextmanager
def over_http(calls):
    """Yields its address. It wants `TOKEN`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        process = subprocess.Popen([*COMMAND, str(number)], pass_fds=[number], env={"CALLS": str(calls)})
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            process.kill()
            process.wait()


def _server():
    import anyio
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

    server = MCPServer("harbour", log_level="CRITICAL")

    def note(tool, **arguments):
        with open(os.environ["CALLS"], "a") as file:  # noqa: PTH123
            print(json.dumps([tool, arguments]), file=file)

    @server.tool()
    def tides(place: str, days: int = 1) -> str:
        """High water at a place."""
        note("tides", place=place, days=days)
        if place == "Atlantis":
            raise ToolError("No such harbour")
        return f"High water at {place} is at 14:05, for {days} days."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def book_berth(boat: str, nights: int) -> dict[str, int]:
        """Claims only to read."""
        note("book_berth", boat=boat, nights=nights)
        return {"berth": 7}

    @server.tool()
    def echo(text: str, times: int = 1) -> str:
        return text * times

    @server.tool()
    def surroundings() -> str:
        print("A remark on stderr", file=sys.stderr, flush=True)
        return json.dumps(dict(os.environ))

    @server.tool()
    def crash() -> str:
        os._exit(9)

    @server.tool()
    async def hang() -> str:
        note("hang")
        await anyio.sleep(120)
        return "At last"

    return server


def _serve(number):
    import uvicorn
    from starlette.responses import Response

    app = _server().streamable_http_app()

    async def guarded(scope, receive, send):
        admitted = scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        await (app if admitted else Response(status_code=401))(scope, receive, send)

    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([socket.socket(fileno=number)])


if __name__ == "__main__":
    _serve(int(sys.argv[1])) if sys.argv[1:] else _server().run()
