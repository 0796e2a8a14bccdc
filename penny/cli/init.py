"""`penny init`."""

import sys
from typing import Annotated

import typer

from core.errors import InputError


def init(
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Your name.")] = None,
    location: Annotated[str | None, typer.Option(metavar="TOWN", help="Your town.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="Default: the town's.")] = None,
    model_url: Annotated[str | None, typer.Option(metavar="URL", help="A model server, or none.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A model's name, or provider/name.")] = None,
    model_path: Annotated[str | None, typer.Option(metavar="FILE", help="A GGUF file.")] = None,
    search: Annotated[str | None, typer.Option(metavar="LIST", help="searxng, brave, ddgs, browser or none.")] = None,
    searxng_url: Annotated[str | None, typer.Option(metavar="URL", help="SearXNG's address.")] = None,
    channel: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="signal, discord or telegram. May be repeated.")
    ] = None,
    signal_number: Annotated[str | None, typer.Option(metavar="NUMBER", help="The bridge's number.")] = None,
    signal_url: Annotated[str | None, typer.Option(metavar="URL", help="The bridge's address.")] = None,
    signal_owner: Annotated[str | None, typer.Option(metavar="NUMBER", help="Yours, if it is another.")] = None,
    discord_owner: Annotated[str | None, typer.Option(metavar="ID", help="Your Discord user id.")] = None,
    discord_channel: Annotated[str | None, typer.Option(metavar="ID", help="A server channel's id.")] = None,
    telegram_owner: Annotated[str | None, typer.Option(metavar="ID", help="Your Telegram user id.")] = None,
    secrets_stdin: Annotated[
        bool, typer.Option("--secrets-stdin", help="Read NAME=value lines from standard input.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, even with no other flag.")] = False,
    check: Annotated[bool, typer.Option(help="Try the answers before they are saved.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Save even what failed its try.")] = False,
) -> None:
    """Set up your profile, the model, search and chat services, trying each.

    With an answer among the flags, nothing is asked. Keys and tokens then come from the environment, or from standard
    input.
    """
    profile = _given(name=name, location=location, zone=timezone)
    settings = _given(
        LLM_API_URL=model_url,
        LLM_MODEL=model,
        LLM_MODEL_PATH=model_path,
        SEARCH_BACKENDS=search,
        SEARXNG_URL=searxng_url,
        SIGNAL_NUMBER=signal_number,
        SIGNAL_API_URL=signal_url,
        SIGNAL_OWNER=signal_owner,
        DISCORD_OWNER_ID=discord_owner,
        DISCORD_CHANNEL_ID=discord_channel,
        TELEGRAM_ALLOWED_PEERS=telegram_owner,
    )
    asking = not (profile or settings or channel or secrets_stdin or yes)
    if asking and not sys.stdin.isatty():
        raise InputError("There is no terminal to ask in. Give the answers as flags: `penny init --help` lists them.")

    from penny.cli.ask import _standard_input
    from penny.operations.setup import scripted
    from penny.operations.setup.configuration import Configuration
    from penny.operations.setup.wizard import Wizard

    if asking:
        Wizard(Configuration(), trying=check).run()
        return
    if secrets_stdin:
        settings = scripted.read_secrets(_standard_input()) | settings
    scripted.run(Configuration(), scripted.Flags(profile, settings, channel or [], trying=check, force=force))


def _given(**flags: str | None) -> dict[str, str]:
    return {name: value for name, value in flags.items() if value is not None}
