"""`/run`, `/bug` and `/feature`."""

import re
from datetime import UTC
from functools import partial

from core.errors import InputError, TooLargeError
from core.markup import escape, verbatim
from core.settings import Settings
from core.text import shorten
from memory.inbox import Result
from nodes.verbs.dispatch.arguments import Params
from nodes.verbs.dispatch.catalogue import commands_file, named_commands
from nodes.verbs.dispatch.command import usage
from nodes.verbs.dispatch.github import filing
from penny.commands.call import Call, Command
from tools.github import missing_credentials
from tools.plain import one_line, visible
from tools.redaction import without_secrets
from tools.verbs import Action, Caller, Gateway, Route

MAX_REPORT_CHARS = 20_000

_TITLE_CHARS = 60


async def _run(call: Call) -> str | Result:
    if call.text:
        name, *values = call.text.split(maxsplit=1)
        return await call.perform("dispatch", action="command", params={"name": name, "args": "".join(values)})
    lines = [
        f"- `/run {usage(name, named)}` {escape(one_line(named.about))}".strip()
        for name, named in named_commands(call.services.settings).items()
    ]
    return "\n".join(lines) or escape(f"{commands_file(call.services.settings)} names no commands yet.")


def _lacks_commands(settings: Settings) -> str | None:
    if (path := commands_file(settings)).exists():
        return None
    return f'Name your commands in {path} first: a line such as [disk], and under it run = ["df", "-h"].'


class _Typed:
    """Typing the command was the approval. So recorded, a report that a restart cuts off is not filed again."""

    async def ask(self, request: str) -> bool:
        return True

    async def consult(self, request: str) -> bool:
        return True


async def _report(name: str, label: str, call: Call) -> str | Result:
    services = call.services
    if len(call.text) > MAX_REPORT_CHARS:
        raise TooLargeError(f"/{name} takes at most {MAX_REPORT_CHARS:,} characters. Send the part that matters.")
    if not (text := without_secrets(services.settings, visible(call.text)).strip()):
        raise InputError(f"Say what the issue is about: /{name} TEXT")

    async def prepare() -> Action:
        # In a code block, GitHub notifies nobody, links no issue and loads no image.
        body = f"{verbatim(text)}\n\n---\n{await _footer(call)}"
        return filing(services, services.settings.github_repo or "", _title(text), body, [label])

    if services.is_trial:
        return f"This is a test, so I filed nothing. I would do this:\n\n{verbatim((await prepare()).text)}"

    gateway = Gateway(services.settings, services.memory.audit, _Typed())
    outcome = await gateway.call("dispatch", Params, {}, Caller(), lambda _: Route(f"/{name}", prepare))
    return Result(outcome.answer, "done")


def _title(text: str) -> str:
    """A zero-width space keeps `@name` and `#12` from being a mention and a reference."""
    return shorten(re.sub(r"([@#])(?=\w)", "\\1\u200b", one_line(text.partition("\n")[0])), _TITLE_CHARS)


async def _footer(call: Call) -> str:
    """Of a quoted message, only the time."""
    thread = await call.services.memory.messages.thread(call.message_id or 0, 2, private=True)
    channel = f" from {thread[-1].channel}" if thread else ""
    quoted = "".join(f", about a message of {each.time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" for each in thread[:-1])
    return f"Sent through Penny{channel} at {call.services.clock.now().astimezone(UTC):%Y-%m-%d %H:%M} UTC{quoted}."


def _lacks_github(settings: Settings) -> str | None:
    repo = "" if settings.github_repo else "Set GITHUB_REPO to the repository for reports, as owner/name."
    needs = f"{missing_credentials(settings) or ''} {repo}".strip()
    return f"That needs GitHub. {needs}" if needs else None


DISPATCHING = (
    Command("run", "[NAME [VALUES]]", "Run a command that you have named, or list them.", _run, _lacks_commands),
    Command("bug", "TEXT", "File a bug report on GitHub.", partial(_report, "bug", "bug"), _lacks_github),
    Command(
        "feature", "TEXT", "Ask for a feature on GitHub.", partial(_report, "feature", "requirements"), _lacks_github
    ),
)
