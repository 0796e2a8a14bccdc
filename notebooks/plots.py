"""The notebooks' figures."""

# matplotlib.dates has no annotations.
# mypy: allow-untyped-calls

from collections.abc import Sequence
from itertools import cycle

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.typing import ColorType

from core.text import shorten
from memory.recall import Explanation, Weighed
from notebooks.sweep import Sweep, Tuning

_ACCENT, _MUTED, _INK, _LIMIT = "#1f6fb2", "#b4b9bf", "#30343a", "#c2452d"
_WIDTH = 11
_LABEL_CHARS = 58
_OTHER_COLOURS = ("#1fb5ad", "#2e8b57", "#8fd19e", "#d9c84a", "#c9ccd1", "#6b7078", "#d98cc3", "#7d5ba6", "#8c5a3c")


def contributions(why: Explanation, top: int = 12) -> Figure:
    """What each signal adds to, or takes from, the best candidates' scores."""
    shown = why.candidates[:top]
    figure, axes = _rows(shown, "What each signal adds to the score (recalled messages in bold)")
    axes.use_sticky_edges = False
    gains, losses = np.zeros(len(shown)), np.zeros(len(shown))
    for name, colour in _colours(list(why.weights)).items():
        parts = np.array([why.weights[name] * one.signals[name] for one in shown])
        if parts.any():
            start = np.where(parts >= 0, gains, losses)
            axes.barh(range(len(shown)), parts, 0.7, start, color=colour, edgecolor="white", linewidth=0.5, label=name)
            gains, losses = gains + parts.clip(min=0), losses + parts.clip(max=0)
    axes.scatter([one.message.score for one in shown], range(len(shown)), 22, _INK, marker="D", label="score")
    axes.axvline(0, color=_INK, linewidth=0.8)
    axes.set_xlabel("weight × signal")
    figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize=9)
    return figure


def timeline(why: Explanation) -> Figure:
    """When the candidates were said, and how they scored."""
    figure, axes = _figure("Candidates over time", 3.6)
    for recalled, colour, label in ((False, _MUTED, "passed over"), (True, _ACCENT, "recalled")):
        messages = [one.message for one in why.candidates if one.recalled == recalled]
        axes.scatter(date2num([one.time for one in messages]), [one.score for one in messages], 28, colour, label=label)
    if why.period:
        axes.axvspan(*date2num(why.period), color=_ACCENT, alpha=0.1, linewidth=0, label="the period asked for")
    axes.xaxis.set_major_locator(AutoDateLocator(minticks=3, maxticks=8))
    start, end = axes.get_xlim()
    axes.xaxis.set_major_formatter(DateFormatter("%d %b %Y" if end - start > 3 else "%d %b %H:%M UTC"))
    axes.set_ylabel("score")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def gate(why: Explanation, top: int = 8) -> Figure:
    """The best-supported candidates against the floor, which one of them has to reach."""
    shown = sorted(why.candidates, key=lambda one: -one.support)[:top]
    figure, axes = _rows(shown, _verdict(why))
    colours = [_ACCENT if why.floor <= one.support <= why.support else _MUTED for one in shown]
    axes.barh(range(len(shown)), [one.support for one in shown], 0.7, color=colours)
    axes.axvline(why.floor, color=_LIMIT, linestyle="--", label=f"floor, {why.floor:.2f}")
    axes.set_xlabel("support: how well the message alone bears out the query")
    figure.legend(loc="outside lower right", frameon=False)
    return figure


def recall_against_silence(tuning: Tuning) -> Figure:
    """What each floor gains in silence, and what it costs in recall."""
    figure, axes = _figure("Recall against silence, for each floor", 4.4)
    floor = tuning.floor
    _curve(axes, floor, [trial.silence for trial in floor.trials])
    places: dict[tuple[float, float], list[float]] = {}
    for trial in floor.trials:
        places.setdefault((trial.silence, trial.recall), []).append(trial.value)
    for index, (place, values) in enumerate(places.items()):
        label = f"{values[0]:g}" + f"–{values[-1]:g}" * (len(values) > 1)
        offset = (10, 9) if index % 2 else (-10, -15)  # Neighbours take different sides.
        axes.annotate(label, place, offset, textcoords="offset points", ha="left" if index % 2 else "right", fontsize=9)
    axes.axvline(tuning.silence_wanted, color=_LIMIT, linestyle="--", label="silence wanted")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.margins(0.08, 0.15)
    axes.set(xlabel="small talk that recalls nothing", ylabel="evidence recalled")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def weights(tuning: Tuning) -> Figure:
    """Recall as each weight is moved."""
    figure = Figure((_WIDTH, 3.4), layout="constrained")
    figure.suptitle("Recall for each weight", x=0.01, ha="left")
    panels = figure.subplots(1, max(len(tuning.weights), 1), sharey=True, squeeze=False)[0]
    for axes, sweep in zip(panels, tuning.weights, strict=False):
        _curve(axes, sweep, [trial.value for trial in sweep.trials])
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(0.1, 0.2)
        axes.set_xlabel(sweep.name, fontsize=8)
    panels[0].set_ylabel("evidence recalled")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def _verdict(why: Explanation) -> str:
    margin = why.support - why.floor
    if why.opened and margin < 0:
        return "The gate is open whatever the support: the query asks for a whole period, or all that someone said"
    if not why.opened and margin >= 0:
        return "The gate is shut whatever the support: the query is small talk"
    state, side = ("open", "over") if why.opened else ("shut", "under")
    return f"The gate is {state}: the best support, {why.support:.2f}, is {abs(margin):.2f} {side} the floor"


def _curve(axes: Axes, sweep: Sweep, xs: Sequence[float]) -> None:
    axes.plot(xs, [trial.recall for trial in sweep.trials], "o-", color=_MUTED, markersize=5)
    for trial, label, size, face, edge in (
        (sweep.current, "current", 170, "none", _INK),
        (sweep.chosen, "chosen", 55, _ACCENT, _ACCENT),
    ):
        x = xs[sweep.trials.index(trial)]
        axes.scatter(x, trial.recall, size, facecolors=face, edgecolors=edge, label=label, zorder=3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def _colours(names: Sequence[str]) -> dict[str, ColorType]:
    """Blues for meaning, oranges for words, and a colour each for the rest."""
    colours: dict[str, ColorType] = {}
    for prefix, shades in (("meaning", "Blues"), ("words", "Oranges")):
        family = [name for name in names if name.startswith(prefix)]
        colours |= zip(family, map(mpl.colormaps[shades], np.linspace(0.9, 0.25, len(family))), strict=True)
    return colours | dict(zip([name for name in names if name not in colours], cycle(_OTHER_COLOURS)))


def _figure(title: str, height: float) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, height), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _rows(shown: Sequence[Weighed], title: str) -> tuple[Figure, Axes]:
    figure, axes = _figure(title, 1.8 + 0.3 * len(shown))
    labels = [shorten(" ".join(f"{one.message.speaker}: {one.message.text}".split()), _LABEL_CHARS) for one in shown]
    # Two dollar signs in a message would otherwise be read as a formula.
    axes.set_yticks(range(len(shown)), labels, parse_math=False, fontsize=9)
    for label, one in zip(axes.get_yticklabels(), shown, strict=True):
        label.set(fontweight="bold" if one.recalled else "normal", color=_INK if one.recalled else "#6b7078")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.invert_yaxis()
    return figure, axes
