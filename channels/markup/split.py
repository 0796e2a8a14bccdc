"""Cuts runs into messages, by their length once written."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from wcwidth import iter_graphemes

from channels.markup.runs import Dialect, Look, Run, is_blank

_BREAKS = [
    re.compile(f".*(?:{pattern})", re.DOTALL)  # So that it finds the last.
    for pattern in (r"\n\n", r"\n", r"[.!?…][\"'”’)]?(?: ?\[\d+\]){0,9} (?!\[)|[。！？]", r"[ \t]")
]
_LINE_ENDS = re.compile(r"\n*")


def split(runs: list[Run], dialect: Dialect) -> Iterator[str]:
    row = _Row(runs, dialect)
    start = 0
    while (start := row.after_line_ends(start)) < len(row.text):
        end, markup = row.part(start)
        if not is_blank(row.text[start:end]):
            yield markup
        start = end


class _Row:
    def __init__(self, runs: list[Run], dialect: Dialect) -> None:
        self._runs, self._dialect = runs, dialect
        self.text = "".join(run.text for run in runs)
        self._starts = [0, *accumulate(len(run.text) for run in runs)]
        self._whole = [self._stays_whole(run) for run in runs]
        self._breakable = "".join(
            "x" * len(run.text) if whole else run.text for run, whole in zip(runs, self._whole, strict=True)
        )

    def after_line_ends(self, position: int) -> int:
        match = _LINE_ENDS.match(self.text, position)
        return match.end() if match else position

    def part(self, start: int) -> tuple[int, str]:
        """Where the message that begins at `start` ends, and its markup."""
        room = self._dialect.limit
        while True:
            end = self._cut(start, start + room)
            markup = self._dialect.write(self._between(start, end)).rstrip()
            load = self._dialect.load(markup)
            if load <= 1:
                return end, markup
            room = max(1, int((end - start) / max(load, 1.02)))

    def _stays_whole(self, run: Run) -> bool:
        """Links and code do, if a message can hold them. A list's `1. ` does, as it ends no sentence."""
        if run.look.kind in ("text", "bullet"):
            return run.look.kind == "bullet"
        return self._dialect.load(self._dialect.write([run])) <= 1

    def _cut(self, start: int, limit: int) -> int:
        """The best place up to `limit`. A better kind of break is not worth a message that is two thirds empty."""
        if limit >= len(self.text):
            return len(self.text)
        for earliest in (start + (limit - start) // 3, start):
            for pattern in _BREAKS:
                if match := pattern.match(self._breakable, earliest, limit):
                    return match.end()
        n = bisect_right(self._starts, limit) - 1
        if self._whole[n]:
            return self._starts[n] if self._starts[n] > start else self._starts[n + 1]
        *clusters, _ = iter_graphemes(self.text[start : limit + 1])
        return start + sum(map(len, clusters)) if clusters else limit

    def _between(self, start: int, end: int) -> list[Run]:
        end = start + len(self.text[start:end].rstrip("\n"))
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        runs = self._runs[first : last + 1]
        runs[-1] = _piece(runs[-1], 0, end - self._starts[last])
        runs[0] = _piece(runs[0], start - self._starts[first], len(runs[0].text))
        return runs


def _piece(run: Run, start: int, end: int) -> Run:
    """A piece of an address would lead somewhere else, so it is only text."""
    text = run.text[start:end]
    if run.look.kind == "address" and text != run.text:
        return Run(text, Look(quoted=run.look.quoted, heading=run.look.heading))
    return Run(text, run.look)
