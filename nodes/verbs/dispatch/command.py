"""Runs a command that the owner has named."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from core.errors import InputError, PennyError, RefusedError, SettingsError
from core.markup import escape, printable, verbatim
from core.messages import Answer, Status
from core.settings import Settings
from core.text import shorten
from nodes.verbs.dispatch.arguments import Params
from nodes.verbs.dispatch.catalogue import NamedCommand, commands_file, named_commands
from nodes.verbs.verb import Request
from tools.programs import Ended, inherited, run_program
from tools.redaction import without_secrets
from tools.verbs import Action, Outcome

SHOWN_CHARS = 3000

_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_SECRET_NAME = re.compile("key|token|secret|pass", re.IGNORECASE)


async def command(request: Request, params: Params) -> Action:
    settings, name = request.services.settings, params.name.lower()
    commands = named_commands(settings)
    if not (named := commands.get(name)):
        cure = f"Yours are {', '.join(commands)}." if commands else f"Name your commands in {commands_file(settings)}."
        raise (RefusedError if name else InputError)(f"I have no action or command “{shorten(name, 60)}”. {cure}")
    arguments = _filled(name, named, params.args)
    if not (folder := Path.home() / _expanded(named.folder)).is_dir():
        raise SettingsError(f"The folder of {name}, {folder}, does not exist. Mend {commands_file(settings)}.")

    async def run() -> Outcome:
        request.emit(Status(text=f"Running {name}…"))
        ended = await run_program(arguments, folder, inherited() | named.env, named.timeout, merged=True)
        output = _output(settings, named, ended)
        if ended.status != 0:
            # In a conversation an error is not private, and would be in view when the next search is written.
            told = f" /run {name} shows what it prints." if request.situation else f" It printed:\n\n{output}"
            raise PennyError(_failure(name, named, ended) + told * bool(output))
        printed = f"It printed:\n\n{verbatim(output)}" if output else "It printed nothing."
        answer = Answer(text=f"I ran {escape(name)}. {printed}")
        return Outcome(answer=answer, data={"name": name, "output": output}, private=True)

    text = f"Run your command {name} in {folder}, for at most {named.timeout:g} s:\n{shlex.join(arguments)}"
    return Action(text, "acts", run)


def usage(name: str, named: NamedCommand) -> str:
    return " ".join([name, *map(str.upper, named.placeholders)])


def _filled(name: str, named: NamedCommand, values: Sequence[str]) -> list[str]:
    """A value stays inside its one argument, and cannot be taken for an option."""
    if len(values) != len(named.placeholders):
        raise InputError(f"Call it as {usage(name, named)}." if named.placeholders else f"{name} takes no arguments.")
    if any(value.startswith("-") or not value.isprintable() for value in values):
        raise RefusedError("A command's argument has to be one line, and may not start with a dash.")
    given = dict(zip(named.placeholders, values, strict=True))
    return [re.sub(r"\{(\w+)\}", lambda mark: given.get(mark[1], mark[0]), _expanded(word)) for word in named.run]


def _expanded(word: str) -> str:
    return os.path.expanduser(word)  # noqa: PTH111 (pathlib would tidy a word that is no path)


def _output(settings: Settings, named: NamedCommand, ended: Ended) -> str:
    """The end, where a program says how it went. Keys go first, since half of one would not be recognised."""
    text = printable(re.sub(r"\r\n?", "\n", _COLOURS.sub("", ended.output.decode(errors="replace"))))
    for variable, value in named.env.items():
        if value and _SECRET_NAME.search(variable):
            text = text.replace(value, "[secret]")
    text = without_secrets(settings, text).rstrip().lstrip("\n")
    return f"[earlier output left out]\n{text[-SHOWN_CHARS:]}" if ended.cut or len(text) > SHOWN_CHARS else text


def _failure(name: str, named: NamedCommand, ended: Ended) -> str:
    if ended.status is None:
        return f"I stopped {name} after {named.timeout:g} s. Raise its timeout if it needs longer."
    return f"{name} failed, with {'exit status' if ended.status > 0 else 'signal'} {abs(ended.status)}."
