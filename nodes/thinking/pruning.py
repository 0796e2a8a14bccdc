"""Cuts a checked draft down to what the sources bear out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from core.evidence import Page
from core.markup import printable, uncited
from core.messages import Answer
from core.text import sentences, shorten, words
from nodes.grounding import Given, check
from nodes.grounding.markdown import pieces, plain
from nodes.grounding.review import UNCONFIRMED
from nodes.verify import check_draft
from tools.web import urls_in

TITLE_MAX_CHARS = 100
_FEWEST_WORDS = 6
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|But|However)\b")


def only_confirmed(checked: str, pages: Mapping[int, Page], today: date) -> Answer | None:
    """The sentences that earned a citation, as one paragraph. Checking them again numbers what is left."""
    again = check_draft(" ".join(_cited(checked)), dict(pages), Given(today=today))
    enough = len(words(uncited(again.answer.text))) >= _FEWEST_WORDS
    return again.answer if enough and again.answer.sources and not again.failures else None


def _cited(checked: str) -> Iterator[str]:
    for place, stretch in enumerate(checked.split(UNCONFIRMED)):
        after_a_cut = place > 0
        for piece in pieces(stretch):
            if piece.kind not in ("sentence", "item") or not piece.cited:
                continue
            text = piece.text.strip()
            # Its "it" would now stand for something else.
            if after_a_cut and _LEANS_BACK.match(text):
                continue
            after_a_cut = False
            yield text + "." * text[-1:].isalnum() + " " + "".join(f"[{number}]" for number in piece.cited)


def fair_title(proposed: str, write_up: Answer, pages: Sequence[Page]) -> str:
    """Plain text. A title that no cited page bears out gives way to the first sentence, which one does."""
    title = _one_line(proposed).strip('"“”#. ')
    fits = 0 < len(title) <= TITLE_MAX_CHARS and not urls_in(title)
    if fits and any(check(title, f"{page.title}\n{page.content}").supported for page in pages):
        return title
    return shorten(_one_line(sentences(write_up.text)[0]).rstrip("."), TITLE_MAX_CHARS)


def _one_line(text: str) -> str:
    return " ".join(printable(plain(uncited(text))).split())
