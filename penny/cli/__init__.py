"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
import time
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer.core import TyperGroup

from core.errors import InputError
from core.process import run_command
from penny import __version__
from penny.cli import apps, backup, config, council, doctor, hermes, persona, service, skill
from penny.cli.evaluate import evaluate
from penny.cli.init import init
from penny.cli.mcp import mcp


class _Alphabetical(TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        return sorted(self.commands)


app = typer.Typer(
    cls=_Alphabetical,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Project = Annotated[str | None, typer.Option(metavar="NAME", help="Only what has this #label.")]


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


@app.command("open")
def open_app() -> None:
    """Open the web app, signed in."""
    from penny.cli import browser

    browser.pair(open_it=True)


@app.command()
def pair() -> None:
    """Show a code that pairs the add-on, or another browser."""
    from penny.cli import browser

    browser.pair(open_it=False)


@app.command()
def devices(revoke: Annotated[int | None, typer.Option(metavar="N", help="Sign this one out.")] = None) -> None:
    """List the paired browsers."""
    from penny.cli import browser

    browser.devices(revoke)


@app.command()
def extension(output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("penny.xpi")) -> None:
    """Write the Firefox add-on."""
    from penny.cli import browser

    browser.extension(output)


@app.command()
def recall(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    budget: Annotated[int | None, typer.Option(metavar="CHARS", help="Characters of message text.")] = None,
    project: Project = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as GET /api/recall gives it.")] = False,
) -> None:
    """Show what memory gives for a query."""
    from penny.cli import memory

    memory.recall(" ".join(query), {"budget": budget, "project": project}, as_json)


@app.command()
def forget(
    text: Annotated[list[str], typer.Argument(metavar="TEXT")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
) -> None:
    """Show what matches, then erase it for good."""
    from penny.cli import memory

    memory.forget(" ".join(text), yes)


@app.command("import", short_help="Bring in your past from another assistant.")
def bring(path: Annotated[str, typer.Argument(metavar="PATH")]) -> None:
    """Import a ChatGPT or Claude export, a penny.db, MyPensieve's folder, or JSON Lines."""
    _job("/api/import", path=_absolute(path))


@app.command()
def export(
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help="A new file. Default: penny-export-TIME.jsonl.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The same as PATH.")] = None,
) -> None:
    """Write everything as JSON Lines that import again."""
    file = path or output or Path(time.strftime("penny-export-%Y%m%d-%H%M%S.jsonl"))
    _job("/api/export", path=_absolute(str(file)))


@app.command()
def ingest(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A file, a folder, an address, or: bookmarks.")],
) -> None:
    """Read something into her library, so that answers can cite it."""
    from penny.cli import library

    library.ingest(source)


@app.command()
def log(
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="Without it, she asks.")] = None,
) -> None:
    """Write today's journal entry."""
    from penny.cli import journal

    journal.log(" ".join(text or ()))


@app.command()
def audit(
    limit: Annotated[int, typer.Option("--limit", "-n", metavar="N")] = 20,
    verb: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    ending: Annotated[
        str | None, typer.Option(metavar="HOW", help="success, failure, blocked, refused, unanswered or interrupted.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as GET /api/audit gives it.")] = False,
) -> None:
    """List what she was asked to do, and what came of it."""
    from penny.cli.audit import run

    run({"limit": limit, "verb": verb, "ending": ending}, as_json)


@app.command()
def reindex() -> None:
    """Rebuild the keyword and embedding indexes."""
    _job("/api/reindex")


@app.command("run")
def run_graph(graph: Literal["history", "thinking", "notify"]) -> None:
    """Do one background run now. history learns, thinking researches, and notify shares a thought."""
    _job(f"/api/run/{graph}")


@app.command()
def synthesize(
    apply: Annotated[bool, typer.Option("--apply", help="Merge what is reported.")] = False, project: Project = None
) -> None:
    """Report duplicates and gathered insights."""
    from penny.cli import memory

    memory.job("/api/synthesize", {"apply": apply, "project": project}, markdown=True)


app.command("eval")(evaluate)
app.command(short_help="Set up your profile, the model, search and chat services.")(init)
app.command(short_help="Lend her memory to a desktop agent, over MCP.")(mcp)

signal_app = typer.Typer(help="Set up Signal.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(signal_app, name="signal")
council.register(app)
doctor.register(app)
backup.register(app)
app.add_typer(apps.app, name="apps")
app.add_typer(config.app, name="config")
app.add_typer(service.app, name="service")
app.add_typer(hermes.app, name="hermes")
app.add_typer(persona.app, name="persona")
app.add_typer(skill.app, name="skill")


@signal_app.command()
def link() -> None:
    """Show the QR code that links the bridge to a phone."""
    from penny.cli import signal

    signal.link()


@signal_app.command()
def avatar(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A picture. Default: a copper coin.")] = None,
) -> None:
    """Set her name and picture, if she has a number of her own."""
    from penny.cli import signal

    signal.avatar(file)


def _absolute(path: str) -> str:
    if path.strip() in ("", "-"):
        raise InputError("Give the path of a file. Standard input and output cannot serve here.")
    return str(Path(path).expanduser().absolute())


def _job(route: str, **body: object) -> None:
    from penny.cli import memory

    memory.job(route, body)


def _dispatch() -> None:
    """Typer takes a tenth of a second to read any arguments, so a plain `ask` or `serve` goes without it."""
    arguments = sys.argv[1:]
    words = [word for word in arguments[1:] if word != "--json"]
    try:
        if arguments == ["serve"]:
            serve()
        elif arguments[:1] == ["ask"] and words and not any(word.startswith("-") and word != "-" for word in words):
            ask(words, as_json="--json" in arguments)
        else:
            app(prog_name="penny")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)  # On the usual way out, Python would complain of the output that is left.


def main() -> None:
    run_command(_dispatch)
