"""`penny eval`."""

from typing import Annotated

import typer

_INTERRUPTED = 130


def evaluate(
    parts: Annotated[
        list[str] | None,
        typer.Argument(metavar="PART", help="routing, follow-ups, answers, gaps, preferences or timings."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name, provider/name or GGUF file. Default: her chat model.")
    ] = None,
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Its server. Default: her own.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only N cases of each part.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="List the cases that it got wrong.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores and every case as JSON.")] = False,
) -> None:
    """Score a model on bundled cases, and time it. Neither the web nor her memory is used."""
    import asyncio
    import json
    import logging
    import shutil

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from core.markup import printable
    from penny.evaluation.cases import chosen

    cases = chosen(parts or (), sample)
    order = [part for part in cases for _ in cases[part]]
    logging.getLogger().addHandler(logging.NullHandler())  # The scorecard says it all, and a library may quote a key.
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    status = 0
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=2, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Waiting for the model", total=len(order))
        from penny.evaluation import scorecard
        from penny.evaluation.sitting import sit

        card = scorecard.Scorecard(len(order))

        def tell() -> None:
            if (done := len(card.results)) == len(order) or not card.model:
                return
            doing = printable(f"{(card.model.name or '')[:30]}: {order[done]}")
            bar.update(task, completed=done, description=doing)
            if bar.disable and order.index(order[done]) == done:
                typer.echo(f"{doing} ({done} of {len(order)} done)", err=True)

        try:
            asyncio.run(sit(card, cases, tell, model, url))
        except KeyboardInterrupt:
            card.stopped, status = "You interrupted it.", _INTERRUPTED
    width = min(max(shutil.get_terminal_size().columns, 40), 100) - 1
    print(json.dumps(scorecard.as_json(card)) if as_json else scorecard.as_text(card, width, failed=failed))
    raise typer.Exit(status or bool(card.stopped))
