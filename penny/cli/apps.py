"""`penny apps`."""

from typing import Annotated

import typer

app = typer.Typer(rich_markup_mode=None)

Scopes = Annotated[
    list[str] | None,
    typer.Option("--scope", "-s", metavar="SCOPE", help="profile:read, notes:read or notes:write. Repeat it for more."),
]
Which = Annotated[
    str | None,
    typer.Argument(metavar="REQUEST", help="The address that the app asks you to open, or a waiting request's id."),
]


@app.callback(invoke_without_command=True)
def apps(context: typer.Context) -> None:
    """List the apps that may use her memory over MCP."""
    if context.invoked_subcommand is None:
        show()


@app.command("list")
def show() -> None:
    """List the connected apps, and those that wait for an answer."""
    from penny.cli import connecting

    connecting.run(connecting.show)


@app.command()
def add(name: Annotated[str, typer.Argument(metavar="NAME")], scopes: Scopes = None) -> None:
    """Print a token for an app without OAuth."""
    from penny.cli import connecting

    connecting.run(connecting.add, name, connecting.checked(scopes or [""]))


@app.command()
def revoke(which: Annotated[str, typer.Argument(metavar="APP", help="Its number or its name.")]) -> None:
    """End an app's access. Its notes stay."""
    from penny.cli import connecting

    connecting.run(connecting.revoke, which)


@app.command()
def approve(
    which: Which = None,
    scopes: Scopes = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Allow without asking.")] = False,
) -> None:
    """Answer an app's request for access, where there is no browser."""
    from penny.cli import connecting

    connecting.run(connecting.approve, which, connecting.checked(scopes) if scopes else None, yes)
