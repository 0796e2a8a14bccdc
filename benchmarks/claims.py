"""The claim check on WiCE: real claims, the pages that they cite, and its annotators' labels."""

import asyncio
import json
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.report import Figure
from core.text import terms
from nodes.grounding import check

_NUMBER = re.compile(r"\d+(?:,\d{3})*")
_CHANGES_A_CLAIM = 10


def auc(scores: Sequence[float], positive: Sequence[bool]) -> float:
    """The chance that a positive outscores a negative."""
    ours = [score for score, label in zip(scores, positive, strict=True) if label]
    others = [score for score, label in zip(scores, positive, strict=True) if not label]
    return fmean((one > other) + (one == other) / 2 for one in ours for other in others)


def word_coverage(claim: str, lines: Sequence[str]) -> float:
    """The baseline: the share of the claim's words that the best four lines cover between them."""
    wanted = set(terms(claim))
    left, found = set(wanted), [wanted.intersection(terms(line)) for line in lines]
    for _ in range(4):
        left -= max((line & left for line in found), key=len, default=set())
    return 1 - len(left) / max(len(wanted), 1)


def with_a_figure_changed(claim: str, chance: random.Random) -> str:
    """Any run of digits counts as a figure. It moves by a small step, in one digit, or by a multiple."""
    number = chance.choice(list(_NUMBER.finditer(claim)))
    digits = number[0].replace(",", "")
    value = changed = int(digits)
    while changed == value or changed < 0:
        place = chance.randrange(len(digits))
        changed = chance.choice(
            [
                value + chance.choice([-1, 1]),
                value + chance.choice([-5, -3, -2, 2, 3, 7, 10]),
                int(f"{digits[:place]}{chance.randrange(10)}{digits[place + 1 :]}"),
                value * chance.choice([2, 3, 10]),
            ]
        )
    return f"{claim[: number.start()]}{changed:{',' if ',' in number[0] else ''}}{claim[number.end() :]}"


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(_measure, data / "wice" / "claims.jsonl")


def _measure(path: Path) -> list[Figure]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    verdicts = [check(row["claim"], "\n".join(row["evidence"])) for row in rows]
    positive = [row["label"] == "supported" for row in rows]
    chance = random.Random(0)
    changed = [
        (
            verdict.supported,
            not check(with_a_figure_changed(row["claim"], chance), "\n".join(row["evidence"])).supported,
        )
        for row, verdict in zip(rows, verdicts, strict=True)
        if row["label"] == "supported" and _NUMBER.search(row["claim"])
        for _ in range(_CHANGES_A_CLAIM)
    ]

    def flagged(label: str) -> float:
        return fmean(
            not verdict.supported for row, verdict in zip(rows, verdicts, strict=True) if row["label"] == label
        )

    return [
        Figure(
            "ROC AUC, supported against the rest",
            auc([verdict.score for verdict in verdicts], positive),
            baseline=auc([word_coverage(row["claim"], row["evidence"]) for row in rows], positive),
            at_least=0.80,
        ),
        Figure("supported claims flagged", flagged("supported"), at_most=0.15),
        Figure("supported claims flagged once a figure is changed", fmean(hit for _, hit in changed), at_least=0.95),
        Figure("  of those that passed before the change", fmean(hit for passed, hit in changed if passed)),
        Figure("partially supported claims flagged", flagged("partially_supported")),
        Figure("unsupported claims flagged", flagged("not_supported")),
    ]
