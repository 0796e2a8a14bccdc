"""The results, added up, for a terminal or as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any

from core.markup import printable
from core.models import ModelStatus
from core.text import counted, shorten
from penny.evaluation.candidate import Notes
from penny.evaluation.cases import PARTS
from penny.evaluation.trials import Marks

_GAVE_CHARS = 280
_MEASURABLE_SECONDS = 0.05


@dataclass(frozen=True)
class Result:
    part: str
    text: str
    marks: Marks
    notes: Notes

    @property
    def asked(self) -> bool:
        """A case that code settles alone says nothing about the model."""
        return bool(self.notes.calls or self.notes.errors)


@dataclass(frozen=True)
class Score:
    cases: int
    model: int
    with_penny: int
    seconds_per_call: float | None

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Score":
        return cls(
            len(results),
            sum(not result.marks.fault for result in results),
            sum(not result.marks.final_fault for result in results),
            _median([call.seconds for result in results for call in result.notes.calls if call.outcome != "failed"]),
        )


@dataclass
class Scorecard:
    planned: int
    model: ModelStatus | None = None
    first_call: float = 0
    results: list[Result] = field(default_factory=list)
    stopped: str | None = None
    """Why the run ended early."""

    @property
    def marked(self) -> list[Result]:
        return [result for result in self.results if result.asked]

    @property
    def parts(self) -> dict[str, Score]:
        grouped = {part: [result for result in self.marked if result.part == part] for part in PARTS}
        return {part: Score.of(results) for part, results in grouped.items() if results}

    @property
    def speed(self) -> dict[str, float | None]:
        streams = [stream for result in self.results for stream in result.notes.streams]
        counted_ = [stream for stream in streams if stream.tokens > 0]
        tokens, seconds = sum(each.tokens for each in counted_), sum(each.seconds for each in counted_)
        return {
            "first_call_seconds": round(self.first_call, 3),
            "seconds_per_answer": _median([each.marks.seconds for each in self.results if each.marks.seconds]),
            "seconds_to_first_token": _median([stream.wait for stream in streams]),
            "tokens_per_second": round(tokens / seconds, 1) if seconds > _MEASURABLE_SECONDS else None,
        }

    @property
    def calls(self) -> dict[str, int]:
        calls = [call for result in self.results for call in result.notes.calls]
        return {
            "count": len(calls),
            "unusable": sum(call.outcome == "unusable" for call in calls),
            "failed": sum(call.outcome == "failed" for call in calls),
            "prompt_tokens": sum(call.prompt_tokens or 0 for call in calls),
            "reply_tokens": sum(call.reply_tokens or 0 for call in calls),
        }


def _median(values: Sequence[float]) -> float | None:
    return round(median(values), 3) if values else None


def as_json(card: Scorecard) -> dict[str, Any]:
    return {
        "model": {name: getattr(card.model, name, None) for name in ("name", "server", "window", "local")},
        "planned": card.planned,
        "stopped": card.stopped,
        "total": asdict(Score.of(card.marked)),
        "parts": {part: asdict(score) for part, score in card.parts.items()},
        "speed": card.speed,
        "calls": card.calls,
        "cases": [
            {"part": each.part, "text": each.text, "asked": each.asked, **asdict(each.marks)} for each in card.results
        ],
    }


def heading(model: ModelStatus) -> str:
    elsewhere = "" if model.local else ". The cases are sent off this machine"
    return f"{model.name} on {model.server}, with a window of {model.window:,} tokens{elsewhere}"


def as_text(card: Scorecard, width: int, *, failed: bool) -> str:
    """The failures come first, so that the scores are what stays on the screen."""
    lines = [*_failures(card, width)] if failed else []
    lines += [textwrap.fill(heading(card.model), width), ""] if card.model else []
    if card.marked:
        lines += [*_table(card), "", *_speed(card), ""]
    lines += [textwrap.fill(remark, width) for remark in _remarks(card, failed)]
    return printable("\n".join(lines))


def _table(card: Scorecard) -> Iterator[str]:
    def row(name: str, about: str, score: Score) -> str:
        alone, helped = (
            f"{right}/{score.cases} {right / score.cases:4.0%}" for right in (score.model, score.with_penny)
        )
        return f"{name:13}{about:30}{alone:>11}{helped:>13}{_seconds(score.seconds_per_call):>10}"

    yield f"{'part':13}{'the model…':30}{'alone':>11}{'with Penny':>13}{'a call':>10}"
    yield from (row(part, PARTS[part][1], score) for part, score in card.parts.items())
    if len(card.parts) > 1:
        yield row("total", "", Score.of(card.marked))


def _speed(card: Scorecard) -> Iterator[str]:
    speed, calls = card.speed, card.calls
    if speed["seconds_per_answer"] is not None:
        rate = speed["tokens_per_second"]
        yield f"{'an answer':13}{_seconds(speed['seconds_per_answer'])}, without the time that the web would take"
        yield f"{'first token':13}{_seconds(speed['seconds_to_first_token'])}"
        yield f"{'writing':13}{f'{rate:,.0f} tokens a second' if rate else 'its speed cannot be told from this server'}"
    yield f"{'first call':13}{_seconds(card.first_call)}, with any loading"
    yield f"{'calls':13}{calls['count']}, of which {calls['unusable']} unusable and {calls['failed']} failed"
    if calls["prompt_tokens"]:
        yield f"{'tokens':13}{calls['prompt_tokens']:,} in and {calls['reply_tokens']:,} out"


def _seconds(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.{2 if value < 1 else 1}f} s"


def _remarks(card: Scorecard, failed: bool) -> Iterator[str]:
    if card.marked:
        hint = " --failed lists what it got wrong." * (not failed and any(each.marks.fault for each in card.marked))
        yield f"“With Penny” is after her checks and fallbacks. Times are medians.{hint}"
    if unasked := len(card.results) - len(card.marked):
        yield f"Not counted: {counted(unasked, 'case')} that code settled without the model."
    if card.stopped:
        yield f"Stopped after {len(card.results)} of {counted(card.planned, 'case')}. {card.stopped}"


def _failures(card: Scorecard, width: int) -> Iterator[str]:
    def labelled(label: str, text: str) -> str:
        return textwrap.fill(" ".join(text.split()), width, initial_indent=f"{label:13}", subsequent_indent=" " * 13)

    for result in card.marked:
        if fault := result.marks.fault:
            yield labelled(result.part, result.text)
            yield labelled("  it gave", shorten(result.marks.gave.strip(), _GAVE_CHARS) or "nothing")
            yield labelled("  fault", fault)
            yield labelled("  with Penny", result.marks.final_fault or "put right")
            yield ""
