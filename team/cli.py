"""`penny-team`. It imports what it needs when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from core.process import run_command

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def team(
    context: typer.Context,
    once: Annotated[bool, typer.Option("--once", help="Run one cycle. Exits 1 if an agent failed.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show the agents and their limits.")] = False,
    agent: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this agent. May be repeated.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what there is to do, and change nothing.")] = False,
    log_file: Annotated[Path | None, typer.Option(metavar="F", help="Default: team.log in TEAM_HOME.")] = None,
) -> None:
    """Agents that carry GitHub issues from idea to pull request. Runs until it is stopped."""
    if context.invoked_subcommand:
        return
    from team import commands

    if listing:
        commands.show(agent or [])
    elif not commands.run(agent or [], once=once or dry_run, dry_run=dry_run, log_file=log_file):
        raise typer.Exit(1)


@app.command()
def token() -> None:
    """Print a token of the GitHub App, which lasts an hour."""
    from team import commands

    commands.token()


def main() -> None:
    run_command(lambda: app(prog_name="penny-team"))
