"""`penny deliberate` and `penny agent`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

agent_app = typer.Typer(help="Choose who sits on the council.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME")]


def register(app: typer.Typer) -> None:
    app.command()(deliberate)
    app.add_typer(agent_app, name="agent")


def deliberate(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    rounds: Annotated[int | None, typer.Option(metavar="N", help="At most. Default: COUNCIL_ROUNDS.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the recommendation as a decision.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply, votes and transcript as JSON.")] = False,
) -> None:
    """Have the council debate a question."""
    import asyncio

    options = [f"--rounds {rounds}"] * (rounds is not None) + ["--save"] * save
    if not asyncio.run(_deliberate(" ".join(["/council", *options, *question]), as_json)):
        raise typer.Exit(1)


async def _deliberate(text: str, as_json: bool) -> bool:
    """Whether a recommendation came of it, or the last one was saved."""
    import json

    from channels.terminal.screen import Screen
    from core.environment import read_environment
    from core.errors import PennyError
    from core.messages import Replied, Reply
    from penny.cli.notices import say_how_she_runs
    from penny.client import Client

    async with Client(read_environment(), "api") as client:
        if client.holder:
            await say_how_she_runs(client.holder, briefly=True)
        if as_json:
            reply = next(iter([event async for event in client.send(text) if isinstance(event, Replied)]), None)
        else:
            reply = await Screen().follow(client.send(text))
        if not reply:
            return False
        verdict = {"recommendation": None}
        try:
            verdict = await client.request("GET", f"/api/council/{reply.run_id}")
            succeeded = verdict["recommendation"] is not None
        except PennyError:  # No council sat: this was `save`, or was refused, and the reply says which.
            succeeded = (await client.request("GET", f"/api/runs/{reply.run_id}"))["run"]["outcome"] == "done"
        if as_json:
            print(json.dumps(reply.model_dump(mode="json", include=set(Reply.model_fields)) | verdict))
        return bool(succeeded)


@agent_app.command()
def add(
    name: Name,
    brief: Annotated[str | None, typer.Option(metavar="TEXT", help="What this member looks out for.")] = None,
    model: Annotated[str | None, typer.Option(metavar="[PROVIDER/]NAME", help="Default: Penny's own.")] = None,
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Its model server.")] = None,
) -> None:
    """Add a member, or change a built-in one."""
    from core.errors import InputError
    from nodes.council.members import BUILT_IN, add_member, file_of, member_name

    home, name = _home(), member_name(name)
    if path := file_of(home, name):
        raise InputError(f"{path} is there already. Edit it, or first run: penny agent remove {name}")
    built_in = name in BUILT_IN
    if sys.stdin.isatty() and not (brief or (built_in and (model or url))):
        brief = _asked("Brief (empty keeps the built-in one)") if built_in else typer.prompt("What is its brief?")
        model = model or _asked("Model, such as ollama/qwen3:8b (empty for Penny's own)")
        url = url or _asked("Server address (empty for the usual one)")
    path = add_member(home, name, brief or "", model, url)
    print(f"{'Changed' if built_in else 'Added'} {name}: {path}")


@agent_app.command("list")
def list_members() -> None:
    """List the members, in the order in which they speak."""
    from core.markup import printable
    from core.text import shorten
    from nodes.council.members import BUILT_IN, roster

    listed = roster(_home())
    for member in listed.members:
        kind = "added" if member.name not in BUILT_IN else "changed" if member.name in listed.files else "built in"
        model = " at ".join(filter(None, [member.model or "the default model", member.url]))
        print(printable(f"{member.name} ({kind}), on {model}\n  {shorten(' '.join(member.brief.split()), 200)}"))
    for problem in listed.problems:
        print(printable(f"Skipped {problem}"), file=sys.stderr)


@agent_app.command()
def remove(name: Name) -> None:
    """Remove an added member, or undo the changes to a built-in one."""
    from core.errors import InputError, SettingsError
    from nodes.council.members import BUILT_IN, file_of, member_name

    name = member_name(name)
    if not (path := file_of(_home(), name)):
        why = "is built in, and cannot be removed" if name in BUILT_IN else "is no member. See: penny agent list"
        raise InputError(f"{name} {why}.")
    try:
        path.unlink()
    except OSError as error:
        raise SettingsError(f"Cannot remove {path}: {error.strerror}.") from None
    print(f"{name} is as built in again." if name in BUILT_IN else f"Removed {name}.")


def _asked(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _home() -> Path:
    from core.environment import read_environment

    return Path(read_environment()["PENNY_HOME"])
