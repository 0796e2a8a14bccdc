"""Calling one of Penny's tools, in the generation of MCP that needs no handshake and no session."""

from dataclasses import dataclass
from typing import Any

from .keeping import Grant, Profile
from .offer import Tool
from .tokens import current, renewed
from .wire import PluginError, Reply, UnsureError, post_json

_VERSION = "2026-07-28"


@dataclass(frozen=True, repr=False)
class Result:
    fields: dict[str, Any]
    text: str


def call(profile: Profile, tool: Tool, arguments: dict[str, Any], seconds: float) -> Result:
    """`seconds` bounds each exchange. A write is sent once, whatever comes of it."""
    grant = current(profile, seconds)
    if tool.scope not in grant.scope.split():
        raise profile.login_needed(f"This login does not allow {tool.scope}.")
    try:
        reply = _send(grant, tool, arguments, seconds)
        if reply.status != 401:
            return _result(reply)
    except UnsureError as error:
        if tool.writes:
            raise UnsureError(f"{error} The note may have been saved: search for it before saving it again.") from None
        raise
    grant = renewed(profile, grant, seconds)
    if tool.writes:
        raise PluginError("The note was not saved, because the login had to be renewed. It can be saved now.")
    return _result(_send(grant, tool, arguments, seconds))


def _send(grant: Grant, tool: Tool, arguments: dict[str, Any], seconds: float) -> Reply:
    meta = {"io.modelcontextprotocol/protocolVersion": _VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"name": tool.name, "arguments": arguments, "_meta": meta}
    headers = {
        "Authorization": f"Bearer {grant.access_token}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": _VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool.name,
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return post_json(grant.resource, request, seconds, headers)


def _result(reply: Reply) -> Result:
    """What Penny says of a failure is left out, since it may quote the note."""
    match reply.status, reply.fields.get("result"):
        case 200, {"isError": True}:
            raise PluginError("Penny refused the call. Check the arguments, and what Connected apps allows Hermes.")
        case 200, {"structuredContent": dict(fields), "content": [{"text": str(text)}, *_]}:
            return Result(fields, text)
        case 401 | 403, _:
            raise PluginError("Penny does not allow this. The owner can check Connected apps, or log in again.")
    raise UnsureError(f"Penny's answer could not be used (status {reply.status}). Her log may say why.")
