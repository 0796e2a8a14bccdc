"""`penny config`. She need not be running, nor able to start."""

import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

app = typer.Typer(rich_markup_mode=None)


def _complete(incomplete: str) -> list[str]:
    from penny.operations.setup.names import FIELDS

    # The shell keeps only what begins as typed, and a name may be typed in either case.
    spellings = map(str.lower, FIELDS) if incomplete.islower() else FIELDS
    return [name for name in spellings if name.startswith(incomplete)]


Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=_complete)]


@app.callback(invoke_without_command=True)
def config(context: typer.Context) -> None:
    """List, set and edit settings and parameters."""
    if context.invoked_subcommand is None:
        list_them()


@app.command("list")
def list_them(
    changed: Annotated[bool, typer.Option("--changed", help="Leave out what has its default.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """List each value and where it comes from. Secrets are masked."""
    from penny.operations.setup.configuration import DEFAULT, Configuration
    from penny.operations.setup.entries import listing

    entries, problems = listing(configuration := Configuration())
    shown = [entry for entry in entries.values() if not (changed and entry.origin == DEFAULT)]
    if as_json:
        print(json.dumps({"file": str(configuration.path), "entries": list(map(asdict, shown)), "problems": problems}))
        return
    width = max((len(entry.name) for entry in shown), default=0)
    for kind, title in (("setting", "Settings"), ("parameter", "Parameters"), ("other", "Not her own")):
        rows = [
            f"  {entry.name:<{width}}  {entry.origin:<11}  {' '.join(entry.value.split())}".rstrip()
            for entry in shown
            if entry.kind == kind
        ]
        if rows:
            _say([title, *rows, ""])
    _say([f".env is {configuration.path}"])
    _say([f"Bad: {problem}" for problem in problems], aside=True)


@app.command()
def get(name: Name, reveal: Annotated[bool, typer.Option("--reveal", help="Even if it is a secret.")] = False) -> None:
    """Print one value. Its source and meaning go to standard error."""
    from penny.operations.setup import names
    from penny.operations.setup.configuration import Configuration
    from penny.operations.setup.entries import listing

    entries, problems = listing(Configuration(), reveal=reveal)
    entry = entries.get(names.spelt(name)) or entries.get(names.named(name))
    _say([entry.value if entry else ""])
    if entry:
        bad = [f"Bad: {problem}" for problem in problems if entry.name in problem]
        _say([f"({entry.origin}) {entry.help}".rstrip(), *bad], aside=True)


@app.command("set", context_settings={"ignore_unknown_options": True})
def assign(
    name: Name,
    value: Annotated[
        str | None, typer.Argument(metavar="VALUE", help="Left out, it is asked for, or read from standard input.")
    ] = None,
) -> None:
    """Check a value, and save it. Leave a secret out, so that it stays out of the shell's history."""
    from penny.cli.ask import _standard_input
    from penny.operations.setup import entries, names
    from penny.operations.setup.configuration import Configuration

    if value is None and "=" in name:
        name, value = name.split("=", 1)
    name = names.named(name)
    if value is None and sys.stdin.isatty():
        value = str(typer.prompt(name, hide_input=names.is_secret(name)))
    elif value is None or value == "-":
        value = _standard_input()
    _say(entries.assign(Configuration(), name, value))


@app.command()
def unset(name: Name) -> None:
    """Remove a saved value."""
    from penny.operations.setup import entries, names
    from penny.operations.setup.configuration import Configuration

    configuration, spelt = Configuration(), names.spelt(name)
    _say(entries.remove(configuration, spelt if spelt in configuration.saved else names.named(name)))


@app.command()
def edit() -> None:
    """Open .env in $EDITOR. It is saved only if it is valid."""
    from penny.operations.setup import editing
    from penny.operations.setup.configuration import Configuration

    _say(editing.edit(Configuration()))


def _say(lines: list[str], *, aside: bool = False) -> None:
    from core.markup import printable

    for line in lines:
        print(printable(line), file=sys.stderr if aside else sys.stdout)
