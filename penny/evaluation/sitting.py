"""Takes a model through the cases, one after another."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.environment import read_environment
from core.errors import ModelError
from core.models import Prompt, discovery
from core.models.endpoint import Endpoint
from core.settings import Settings
from penny.evaluation.candidate import Candidate, Notes, model_settings
from penny.evaluation.cases import Case
from penny.evaluation.scorecard import Result, Scorecard
from penny.evaluation.stage import Stage
from penny.evaluation.trials import try_case

_OUTAGES = 3
"""Cases in a row in which every call failed. Each may have waited out a timeout."""


async def sit(
    card: Scorecard,
    cases: Mapping[str, Sequence[Case]],
    tell: Callable[[], None],
    name: str | None = None,
    url: str | None = None,
) -> None:
    """Fills in `card` as it goes, so that a cancelled run leaves what it had. `tell` is called at each change."""
    settings = model_settings(read_environment(), name, url)
    with TemporaryDirectory(prefix="penny-eval-") as folder:
        async with aclosing(Candidate(Settings.load(settings | {"PENNY_HOME": folder}))) as model:
            await _wake(card, model, name if "LLM_MODEL" in settings else None)
            tell()
            stage, outages = Stage(Path(folder), model), 0
            for part, case in [(key, each) for key, listed in cases.items() for each in listed]:
                if problem := (await model.status()).problem:
                    card.stopped = problem
                    return
                notes = model.new_notes()
                card.results.append(Result(part, case.text, await try_case(stage, case, notes), notes))
                tell()
                outages = outages + 1 if _is_outage(notes) else 0
                if outages == _OUTAGES:
                    card.stopped = notes.errors[-1]
                    return


async def _wake(card: Scorecard, model: Candidate, wanted: str | None) -> None:
    """One call that is not marked, so that loading the model is not counted as its speed."""
    status = await model.status()
    if status.problem:
        raise ModelError(f"There is no model to try. {status.problem}")
    await model.warm_up()
    notes, started = model.new_notes(), time.monotonic()
    endpoint = await model.measured()
    if wanted and endpoint.built_in and wanted != status.name:
        raise ModelError(f"No local server has {wanted}. Start the one that does, or give its address with --url.")
    try:
        await model.write(Prompt("", (), "Say hello."), purpose="probe", reply_tokens=8)
    except ModelError:
        if _is_outage(notes):  # Rubbish is for the cases to mark.
            raise
    card.first_call = time.monotonic() - started
    card.model = replace(status, name=await _loaded(endpoint) or status.name, window=endpoint.window)


async def _loaded(endpoint: Endpoint) -> str | None:
    """llama.cpp answers to any name with the one model that it holds, and the scores must go to that one."""
    if endpoint.kind != "llama.cpp":
        return None
    _, listed = await discovery.survey(endpoint)
    return Path(listed[0].name).name.removesuffix(".gguf") if listed and len(listed) == 1 else None


def _is_outage(notes: Notes) -> bool:
    return bool(notes.errors) and all(call.outcome == "failed" for call in notes.calls)
