"""The command line in this process, which spares each command its imports."""

import sys
from functools import cache
from typing import NamedTuple

from typer.main import get_command
from typer.testing import CliRunner

from core.errors import PennyError
from penny.cli import app


class Done(NamedTuple):
    status: int
    text: str


@cache
def _command():
    return get_command(app)


def command(*arguments, typed=None, run=None):
    """`run` is called in the command's place, with the same input and output."""
    with CliRunner().isolation(input=typed) as (*_, output):
        try:
            status, error = (run() if run else _command().main(arguments, "penny", standalone_mode=False)), ""
        except PennyError as refusal:
            status, error = 1, str(refusal)
        except SystemExit as ending:
            status, error = ending.code, ""
        print(error, end="", flush=True)
        sys.stderr.flush()
        return Done(status or 0, output.getvalue().decode())
