"""Tries other values for recall's floor and weights, one parameter at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from core.errors import InputError
from core.parameters import Parameters, parameter_named
from notebooks.sources import Source

FLOOR = "RECALL_SUPPORT_FLOOR"


@dataclass(frozen=True)
class Trial:
    value: float
    recall: float
    silence: float
    """The share of the small talk that recalled no message."""


@dataclass(frozen=True)
class Sweep:
    name: str
    trials: list[Trial]
    current: Trial
    chosen: Trial


@dataclass(frozen=True)
class Tuning:
    floor: Sweep
    weights: list[Sweep]
    silence_wanted: float

    @property
    def changes(self) -> dict[str, float]:
        return {one.name: one.chosen.value for one in (self.floor, *self.weights) if one.chosen != one.current}

    def __str__(self) -> str:
        sweeps = [self.floor, *self.weights]
        before, after = sweeps[0].current, sweeps[-1].chosen
        lines = [
            f"{one.name}: {one.current.value:g} → {one.chosen.value:g}" for one in sweeps if one.name in self.changes
        ]
        lines = lines or ["No value that was tried does better than the current ones."]
        lines.append(
            f"Recall {before.recall:.0%} → {after.recall:.0%}, silence {before.silence:.0%} → {after.silence:.0%}"
        )
        if after.silence < self.silence_wanted:
            lines.append(f"No floor keeps {self.silence_wanted:.0%} silent. Try higher ones.")
        return "\n".join(lines)


async def tune(
    source: Source,
    small_talk: Sequence[str],
    *,
    floors: Sequence[float],
    weights: Mapping[str, Sequence[float]],
    budget: int | None,
    silence: float,
) -> Tuning:
    """Each parameter is swept with the choices before it in force. It changes only for a gain."""
    if not source.questions or not small_talk:
        raise InputError("There is nothing to score by. List some questions, and some small talk.")
    parameters = source.services.parameters
    trials, talkative = [], list(small_talk)
    for value, tried in _variants(parameters, FLOOR, floors):
        # What is silent at one floor is silent at every higher one.
        talkative = [text for text in talkative if (await source.recall(text, budget, tried)).messages]
        trials.append(Trial(value, await _recall(source, budget, tried), 1 - len(talkative) / len(small_talk)))
    sweeps = [_choose(FLOOR, trials, parameters, silence)]

    for typed, values in weights.items():
        name, last = parameter_named(typed), sweeps[-1]
        parameters = _with(parameters, last.name, last.chosen.value)
        # Weights only order what the gate lets through, so the silence stays as it is.
        trials = [
            Trial(value, await _recall(source, budget, tried), last.chosen.silence)
            for value, tried in _variants(parameters, name, values)
        ]
        sweeps.append(_choose(name, trials, parameters, silence))
    return Tuning(sweeps[0], sweeps[1:], silence)


async def _recall(source: Source, budget: int | None, parameters: Parameters) -> float:
    return mean([one.score((await source.recall(one.text, budget, parameters)).messages) for one in source.questions])


def _choose(name: str, trials: list[Trial], parameters: Parameters, silence: float) -> Sweep:
    """Enough silence first, then the most recall, then the least change."""
    [current] = [trial for trial in trials if trial.value == getattr(parameters, name.lower())]
    chosen = max(trials, key=lambda one: (min(one.silence, silence), one.recall, -abs(one.value - current.value)))
    return Sweep(name, trials, current, chosen)


def _variants(parameters: Parameters, name: str, values: Sequence[float]) -> list[tuple[float, Parameters]]:
    """From low to high, the current value among them."""
    return [(value, _with(parameters, name, value)) for value in sorted({*values, getattr(parameters, name.lower())})]


def _with(parameters: Parameters, name: str, value: float) -> Parameters:
    return Parameters.parse(parameters.model_dump(by_alias=True) | {name: str(value)})
