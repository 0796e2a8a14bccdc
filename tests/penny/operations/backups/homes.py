"""Looking into a data folder, and running commands on it."""

import sqlite3
from contextlib import closing

from typer.testing import CliRunner

from penny.cli import app


def cli(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def sql(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in ("lock", "token"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
