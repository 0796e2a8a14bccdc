import re

import typer
from typer.testing import CliRunner

from penny.cli import app


def paths(command, *words):
    yield words
    for word, below in getattr(command, "commands", {}).items():
        yield from paths(below, *words, word)


def test_no_help_page_cuts_a_summary_short_or_doubles_a_bracket():
    for words in paths(typer.main.get_command(app)):
        shown = CliRunner().invoke(app, [*words, "--help"], terminal_width=78)
        assert shown.exit_code == 0
        assert not re.findall(r".*\[\[.*|.*\w,?\.\.\.$", shown.output, re.MULTILINE), words
