"""`penny skill`. It works on the files, so she need not be running."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Teach her how you want a verb done.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def add(
    given: Annotated[
        str, typer.Argument(metavar="NAME|FOLDER", help="A new name, an example's name, or a folder with a SKILL.md.")
    ],
    verb: Annotated[str | None, typer.Option(metavar="NAME", help="For a new one. Default: produce.")] = None,
) -> None:
    """Start a skill from a template, add an example, or copy one."""
    from core.errors import InputError
    from core.markup import printable
    from nodes.routing.skills import adding
    from nodes.routing.skills.reading import read_skill
    from nodes.verbs.registry import VERBS

    if not (source := adding.source_of(given)):
        path = adding.template(_home(), given, (verb or "produce").lower(), VERBS)
        closing = "It is in use from now on. Write your instructions into it."
    elif verb:
        raise InputError(f"{source.name} names its own verb. Leave out --verb, or choose a new name.")
    else:
        path, left = adding.copy(_home(), source, VERBS)
        closing = "It is in use from now on."
        if left:
            closing += f" A skill runs no code and reads no other file, so these stayed behind: {', '.join(left)}"
    print(printable(f"Wrote {path}\n{path.parent.name}: {read_skill(path.parent, VERBS).about}\n{closing}"))


@app.command("list")
def list_them() -> None:
    """List the skills, and say what is wrong with any that is skipped."""
    from core.markup import printable
    from nodes.routing.skills.adding import examples
    from nodes.routing.skills.reading import read_skills
    from nodes.verbs.registry import VERBS

    skills, skipped = read_skills(_home(), VERBS)
    lines = [f"{skill.name}: {skill.about}" for skill in skills] or ["No skill is in use."]
    lines += [f"Skipped: {each.why}" for each in skipped]
    if unused := [name for name in examples() if not (_home() / "skills" / name).exists()]:
        lines.append(f"Examples for penny skill add: {', '.join(unused)}")
    print(printable("\n".join(lines)))


def _home() -> Path:
    from core.environment import read_environment

    return Path(read_environment()["PENNY_HOME"])
