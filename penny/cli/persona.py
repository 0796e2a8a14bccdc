"""`penny persona`. It works on the files, so she need not be running."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from nodes.personas import Personas

app = typer.Typer(help="Give her another name and voice.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command("list")
def list_them() -> None:
    """List the personas. A star marks the active one."""
    personas = _personas()
    (found, problems), (active, trouble) = personas.all(), personas.active()
    width = max(len(each.name) for each in found)
    for each in found:
        _say(f"{'*' if each == active else ' '} {each.name:<{width}}  {each.about}")
    for problem in problems:
        if problem not in (trouble or ""):
            _say(f"Skipped: {problem}")
    if trouble:
        _say(trouble)


@app.command()
def create(
    name: Name,
    voice: Annotated[
        list[str] | None, typer.Argument(metavar="VOICE", help="How she should sound. - reads standard input.")
    ] = None,
    called: Annotated[str, typer.Option(metavar="NAME", help="What she calls herself. Default: Penny.")] = "",
    description: Annotated[str, typer.Option(metavar="TEXT", help="For the list.")] = "",
) -> None:
    """Write a new persona's file. Without a voice, she asks for one."""
    from penny.cli.ask import _standard_input

    personas, text = _personas(), " ".join(voice or ())
    personas.vacant(name)
    if text == "-" or not (text or sys.stdin.isatty()):
        text = _standard_input()
    elif not text:
        called = called or typer.prompt("What should she call herself?", "Penny", prompt_suffix=" ")
        text = typer.prompt("How should she sound? (Enter: as she does now)", "", show_default=False, prompt_suffix=" ")
    path = personas.create(name, text, called=called, description=description)
    _say(f"Wrote {path}. Edit it as you like. To use it: penny persona switch {path.stem}")


@app.command()
def switch(name: Name) -> None:
    """Use this one from the next message on."""
    _say(f"Switched to {_personas().switch(name).name}. It counts from your next message on.")


@app.command(short_help="Show a persona as the model is told it.")
def show(name: Annotated[str | None, typer.Argument(metavar="NAME", help="Default: the active one.")] = None) -> None:
    """Show a persona as the model is told it, with the rules that follow it."""
    shown, trouble = (_personas().get(name), None) if name else _personas().active()
    _say("\n\n".join(filter(None, [trouble, f"{shown.name} ({shown.path or 'built in'})", shown.prompt])))


@app.command()
def delete(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Without asking.")] = False) -> None:
    """Delete a persona that is not the active one."""
    personas = _personas()
    path = personas.deletable(name)
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Delete {path}?", abort=True)
    personas.delete(name)
    _say(f"Deleted {path}.")


def _personas() -> "Personas":
    from core.environment import read_environment
    from nodes.personas import Personas

    return Personas(Path(read_environment()["PENNY_HOME"]))


def _say(text: str) -> None:
    from core.markup import printable

    print(printable(text))
