"""How often the selected passages hold the answer, through the whole chat graph with no model."""

import math
import re
from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.report import Figure
from benchmarks.squad import Question, open_library
from core.clock import Clock
from core.text import sentences, terms
from graphs import chat
from nodes.selection.packing import in_reading_order
from penny.wiring import open_services

PER_ARTICLE = 30
TARGETS = {600: 0.88, 3000: 0.97}


async def measure(data: Path) -> list[Figure]:
    ours: Counter[int] = Counter()
    baseline: Counter[int] = Counter()
    with open_library(data) as library:
        questions = library.questions(PER_ARTICLE)
        async with open_services(library.environment | {"LLM_API_URL": "none"}, Clock()) as services:
            await services.embedder.wait_until_loaded()
            graph = chat.build(services).compile()
            for question in questions:
                library.expect(question)
                state = await graph.ainvoke({"text": question.text})
                found = [
                    paragraph for number in library.found_for(question) for paragraph in library.paragraphs(number)
                ]
                ranked = _sentence_bm25(question, found)
                for budget, key in ((600, "excerpts"), (3000, "evidence")):
                    text = "\n".join(run for runs in in_reading_order(state.get(key, [])).values() for run in runs)
                    ours[budget] += len(text) <= budget and question.is_answered_by(text)
                    baseline[budget] += question.is_answered_by(_filled(ranked, budget))
            embedder = services.embedder.problem or services.embedder.name
    print(f"  {len(questions)} questions; embedder: {embedder}")
    return [
        Figure(
            f"passages hold the answer, within {budget:,} characters",
            ours[budget] / len(questions),
            baseline[budget] / len(questions),
            at_least=target,
        )
        for budget, target in TARGETS.items()
    ]


@cache
def _counted(paragraph: str) -> list[tuple[str, Counter[str]]]:
    return [(sentence, Counter(terms(sentence))) for sentence in sentences(re.sub(r"\s+", " ", paragraph))]


def _sentence_bm25(question: Question, paragraphs: list[str], k1: float = 1.5, b: float = 0.75) -> list[str]:
    counted = [entry for paragraph in paragraphs for entry in _counted(paragraph)]
    mean = sum(counts.total() for _, counts in counted) / len(counted)
    holding = {term: sum(term in counts for _, counts in counted) for term in terms(question.text)}
    rarity = {term: math.log(1 + (len(counted) - n + 0.5) / (n + 0.5)) for term, n in holding.items()}

    def score(counts: Counter[str]) -> float:
        damping = k1 * (1 - b + b * counts.total() / mean)
        return sum(weight * counts[term] / (counts[term] + damping) for term, weight in rarity.items())

    return [sentence for sentence, counts in sorted(counted, key=lambda entry: -score(entry[1]))]


def _filled(ranked: list[str], budget: int) -> str:
    text = ""
    for sentence in ranked:
        if len(text) + len(sentence) <= budget:
            text += f"{sentence}\n"
    return text
