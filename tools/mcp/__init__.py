"""The client of the owner's MCP servers."""

from tools.mcp.client import McpClient
from tools.mcp.declared import Server
from tools.mcp.errors import ServerError
from tools.mcp.tool import Output, Tool

__all__ = ["McpClient", "Output", "Server", "ServerError", "Tool"]
