"""`penny doctor`, `penny errors` and `penny recover`."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print it as JSON.")]
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "warning": "yellow", "error": "red"}


def register(app: typer.Typer) -> None:
    for command in (doctor, errors, recover):
        app.command()(command)


def doctor(as_json: AsJson = False) -> None:
    """Check her settings, data, models, search and channels. Exits with 1 if one fails."""
    import asyncio
    import json
    import logging
    import sys
    from collections import Counter
    from dataclasses import asdict

    from core.clock import Clock
    from core.markup import printable

    if sys.stderr.isatty():
        typer.secho("Checking. A model that has to load may take a minute.", err=True, dim=True)
    from penny.operations.doctor import examine

    logging.getLogger().addHandler(logging.NullHandler())  # The findings say it all, and a library may quote a key.
    findings = asyncio.run(examine(Clock()))
    counts = Counter(finding.status for finding in findings)
    if as_json:
        print(json.dumps({"ok": not counts["fail"], "checks": [asdict(finding) for finding in findings]}))
    else:
        width = max(len(finding.name) for finding in findings)
        for each in findings:
            typer.echo(_label(each.status, 4) + printable(f"  {each.name:{width}}  {each.detail}"))
            if each.cure:
                typer.echo(printable(f"{'':{width + 8}}→ {each.cure}"))
        print(f"\n{counts['ok']} ok, {counts['warn']} to look at, {counts['fail']} failed.")
    raise typer.Exit(1 if counts["fail"] else 0)


def errors(
    since: Annotated[str, typer.Option(metavar="WHEN", help="Such as 30m, 12h, 7d, today or 2026-08-05.")] = "7d",
    as_json: AsJson = False,
) -> None:
    """List the log's warnings and errors, with repeats folded."""
    import json
    from dataclasses import asdict
    from datetime import datetime

    from core.clock import Clock
    from core.environment import read_environment
    from core.logs import log_path
    from core.markup import printable
    from core.settings import Settings
    from penny.operations.errors import moment, troubles

    settings, start = Settings.load(read_environment()), moment(since, Clock().now())
    found = troubles(settings, start)
    if as_json:
        print(json.dumps({"since": start, "errors": [asdict(each) for each in found]}, default=datetime.isoformat))
        return
    for each in found:
        when = f"{each.last:%Y-%m-%d %H:%M}"
        when = f"{each.count:,} times, from {each.first:%Y-%m-%d %H:%M} to {when}" if each.count > 1 else when
        typer.echo(_label(each.severity, 7) + printable(f"  {each.text}\n{'':9}{when}, in {each.place}"))
    if not found:
        print(printable(f"No warnings or errors since {start.astimezone():%Y-%m-%d %H:%M} in {log_path(settings)}."))


def recover() -> None:
    """Repair the indexes, and catch up on stuck messages and jobs."""
    from penny.cli import memory

    memory.job("/api/recover", {})


def _label(word: str, width: int) -> str:
    return typer.style(f"{word:{width}}", fg=_COLOURS[word])
