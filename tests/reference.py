"""Writes `docs/reference.md` from the declarations in the code. `make docs` runs it, and a test checks the result."""

from pathlib import Path

import typer
from pydantic import SecretStr

from core.parameters import DECLARED
from core.settings import Settings
from nodes.verbs.registry import VERBS
from nodes.verbs.signatures import signatures
from penny.cli import app
from penny.commands import COMMANDS
from penny.graphs import GRAPHS
from team.settings import TeamSettings

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"

TEMPLATE = """# Reference

`make docs` writes this page from the code.

## Commands

They are the same on every channel, and in `penny ask`.

{commands}

## The command line

`--help` after any of these lists its options.

{command_line}

## Verbs

As the model is told of them. A `?` marks what may be left out, and an argument without a type is text.

{verbs}

## Settings

They are read at start, from the environment, then `.env` in the working folder, then `.env` in `PENNY_HOME`.
An empty value counts as unset. Nothing in a value is expanded.

{settings}

[penny-team](team.md) reads these as well:

{team}

## Parameters

`/config` changes them at once. Its value wins over an environment variable of that name, which wins over the default.

{parameters}

## Graphs

{graphs}
"""


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def default(field):
    value = field.default
    if field.is_required() or value in (None, (), {}) or isinstance(value, SecretStr):
        return ""
    return ", ".join(f"`{each}`" for each in (value if isinstance(value, tuple) else [value]))


def declared(fields):
    rows = [(f"`{name.upper()}`", default(field), field.description) for name, field in fields.items()]
    return table(["name", "default", "meaning"], rows)


def command_line(command, name="penny"):
    below = getattr(command, "commands", {})
    if not below or command.invoke_without_command:
        yield f"`{name}`", " ".join(command.help.split("\n\n")[0].split())
    for word in sorted(below):
        if not below[word].hidden:
            yield from command_line(below[word], f"{name} {word}")


def verb(signature):
    arguments, _, purpose = signature.partition("): ")
    return f"`{arguments})`", purpose


def diagram(graph):
    arrows = "\n".join(
        f"    {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}"
        for edge in graph.build(None).compile().get_graph().edges
        if "__" not in edge.source + edge.target
    )
    return f"### {graph.__name__.removeprefix('graphs.')}\n\n```mermaid\nflowchart LR\n{arrows}\n```"


def page():
    return TEMPLATE.format(
        commands=table(["command", "does"], [(f"`{each.synopsis}`", each.summary) for each in COMMANDS.values()]),
        command_line=table(["command", "does"], command_line(typer.main.get_command(app))),
        verbs=table(["verb", "for"], map(verb, signatures(VERBS.values()).splitlines())),
        settings=declared(Settings.model_fields),
        team=declared(
            {name: field for name, field in TeamSettings.model_fields.items() if name not in Settings.model_fields}
        ),
        parameters=declared(DECLARED),
        graphs="\n\n".join(map(diagram, GRAPHS.values())),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
