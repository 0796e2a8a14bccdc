"""Her memory, lent to other agents over MCP."""
