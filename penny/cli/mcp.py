"""`penny mcp`."""

from typing import Annotated

import typer


def mcp(
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The origin of its notes. Default: the client's name.")
    ] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option("--scope", metavar="SCOPE", help="profile:read, notes:read or notes:write. Default: all three."),
    ] = None,
) -> None:
    """Lend her memory to a desktop agent, as an MCP server on standard input and output."""
    import asyncio

    from core.environment import read_environment
    from penny.cli.connecting import checked
    from penny.lending.borrower import SCOPES
    from penny.lending.proxy import relay

    asyncio.run(relay(read_environment(), name, frozenset(checked(scope) if scope else SCOPES)))
