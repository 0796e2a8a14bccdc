"""What stands behind a verb besides her own code: the owner's skills, and rules that lead to MCP servers."""
