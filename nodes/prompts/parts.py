"""The parts of a prompt that are the same for every writer from sources: the sources, and the request for a repair."""

import html
import re
from collections.abc import Mapping, Sequence

from core.evidence import Page
from core.text import shorten
from nodes.prompts import fill
from nodes.selection.packing import in_reading_order
from nodes.state import Checked, Passage

_FAILURES_SHOWN = 3
_FAILURES_CHARS = 210
"""Shared by the sentences that are quoted. The rest of a repair's prompt is the answer's, and so is cached."""

# A page's own footnote marks would be taken for source numbers, and its tags for ours or for the model's.
_MISLEADING = re.compile(r"\[\d{1,3}\]|</?(?:source|message|memory)\b[^<>]{0,200}>?|<\|[^<>]{0,40}\|>", re.IGNORECASE)


def numbered(evidence: Sequence[Passage]) -> dict[int, int]:
    """The page behind each source number that the model sees."""
    return dict(enumerate(dict.fromkeys(passage.page_id for passage in evidence), 1))


def tagged_sources(evidence: Sequence[Passage], pages: Mapping[int, Page]) -> str:
    texts = in_reading_order(evidence)
    blocks = []
    for number, page_id in numbered(evidence).items():
        page = pages[page_id]
        title = html.escape(shorten(page.title, 80).replace('"', "'"), quote=False)
        dated = f' date="{page.published}"' if page.published else ""
        body = as_material("\n".join(texts[page_id]))
        blocks.append(f'<source number="{number}" title="{title}"{dated}>\n{body}\n</source>')
    return "\n".join(blocks)


def as_material(text: str) -> str:
    """Fit to stand between source tags."""
    return _MISLEADING.sub("", text)


def repair_request(checked: Checked) -> str:
    failures = checked.failures[:_FAILURES_SHOWN]
    lines = [f"- “{shorten(text, _FAILURES_CHARS // len(failures))}”: {why}" for text, why in failures]
    return "\n\n" + fill("repair", failures="\n".join(lines))
