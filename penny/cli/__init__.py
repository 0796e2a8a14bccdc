"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
from typing import Annotated

import typer

from core.errors import PennyError
from penny import __version__

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def penny(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.", is_eager=True)] = False,
) -> None:
    """A private companion who answers with sources that were checked. With no command, opens the chat."""
    if version:
        print(f"penny {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from penny.cli.chat import run

        run()


@app.command()
def ask(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="A message or a slash command. - reads standard input.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as POST /api/chat gives it.")] = False,
) -> None:
    """Send one message, and print the reply."""
    from penny.cli.ask import run

    run(" ".join(text), as_json)


@app.command()
def serve() -> None:
    """Run headless, serving the API."""
    from penny.cli.serve import run

    run()


def main() -> None:
    os.umask(0o077)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # Not every terminal can show what the web writes.
    try:
        app(prog_name="penny")
    except PennyError as error:
        from core.markup import printable

        sys.exit(printable(str(error)))
