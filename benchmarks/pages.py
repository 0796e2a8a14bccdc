"""How much of an article's text, and how little else, reading its page gives."""

import gzip
import json
import re
from collections import Counter
from pathlib import Path
from statistics import fmean
from time import perf_counter

import trafilatura

from benchmarks.report import Figure
from core.errors import FetchError
from core.settings import Settings
from tests.standins.records import Records
from tests.standins.server import Response
from tests.standins.site import Site
from tools.reading import Reader
from tools.web import Web

SHINGLE_WORDS = 4


async def measure(data: Path) -> list[Figure]:
    expected = json.loads((data / "pages" / "expected.json").read_bytes())
    pages = [gzip.decompress((data / "pages" / f"{name}.html.gz").read_bytes()) for name in expected]
    ours, bare = [], []
    our_seconds = bare_seconds = 0.0
    with Site() as site:
        web = Web(Settings.load({"PENNY_HOME": "unused", "FETCH_ALLOW_HOSTS": site.host}), Records())
        reader = Reader(web)
        # Neither side should be timed while it loads.
        await _read(reader, site.add("/warm", pages[0]))
        trafilatura.extract(pages[0], include_comments=False)
        for number, page in enumerate(pages):
            url = site.add(f"/{number}", Response(page, content_type="text/html"))
            start = perf_counter()
            ours.append(await _read(reader, url))
            middle = perf_counter()
            bare.append(trafilatura.extract(page, include_comments=False) or "")
            our_seconds += middle - start
            bare_seconds += perf_counter() - middle
        await web.aclose()

    truths = [entry["articleBody"] for entry in expected.values()]
    (precision, recall, f1), (bare_precision, bare_recall, bare_f1) = score(ours, truths), score(bare, truths)
    return [
        Figure(f"F1 over {len(pages)} pages (baseline: bare trafilatura)", f1, bare_f1, at_least=0.95),
        Figure("precision", precision, bare_precision),
        Figure("recall", recall, bare_recall),
        Figure("ms a page (ours with the fetch)", 1000 * our_seconds / len(pages), 1000 * bare_seconds / len(pages)),
    ]


def score(texts: list[str], truths: list[str]) -> tuple[float, float, float]:
    """Mean precision, mean recall, and their F1. A page that gave no text scores zero on both."""
    precisions, recalls = [], []
    for text, truth in zip(texts, truths, strict=True):
        found, wanted = _shingles(text), _shingles(truth)
        shared = (found & wanted).total()
        precisions.append(shared / max(found.total(), 1))
        recalls.append(shared / max(wanted.total(), 1))
    precision, recall = fmean(precisions), fmean(recalls)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + SHINGLE_WORDS]) for start in range(len(words) - SHINGLE_WORDS + 1))


async def _read(reader: Reader, url: str) -> str:
    try:
        return (await reader.read(url)).text
    except FetchError:
        return ""
