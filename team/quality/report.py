"""The public text of a finding, and the last guard before it leaves."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from core.markup import printable, verbatim
from core.settings import Settings
from core.text import STOP_WORDS, shorten, words
from team.quality.faults import FAULTS, Category, Facts
from tools.redaction import without_secrets

_PART_CHARS = 1000
_RUN = 4
"""This many words in a row are an excerpt."""
_IDENTIFIER = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,200}\w|\b(?=[\w-]{0,63}\d)\w[\w-]{4,63}")


class Example(BaseModel):
    message: str
    faulty_reply: str
    good_reply: str


def gives_away(settings: Settings, example: Example, said: Iterable[str], owner: Iterable[str]) -> bool:
    """The writer saw none of this, but a server may mix up its requests, and a model may have been tuned on them."""
    text = printable("\n".join(example.model_dump().values()))
    written = words(text)
    named = {word for value in owner for word in words(value) if len(word) > 1 or not word.isascii()}
    if without_secrets(settings, text) != text or named.intersection(written):
        return True
    runs = {length: _runs(written, length) for length in range(2, _RUN + 1)}
    identifiers = set(_IDENTIFIER.findall(text.lower()))

    def is_quoted(message: str) -> bool:
        spoken = words(message)
        length = min(max(len(spoken), 2), _RUN)  # A shorter message counts as a whole.
        return bool(runs[length] & _runs(spoken, length)) or any(one in message.lower() for one in identifiers)

    return any(map(is_quoted, said))


def body(category: Category, facts: Facts, example: Example | None) -> str:
    """All but the example is fixed wording, like the title. The example is set as code, so that it mentions nobody."""
    parts = [
        f"A local model judged one of Penny's replies as `{category}`. {FAULTS[category].meaning}",
        "The conversation is private, and none of it is here. Nobody has confirmed the verdict.",
        f"## The real case\n\n{facts}",
    ]
    if example:
        shown = {"Message": example.message, "Reply": example.faulty_reply, "Expected": example.good_reply}
        parts.append("## An invented example\n\nA model wrote it without seeing the conversation. It was never run.")
        parts += [f"{name}:\n\n{verbatim(shorten(printable(text), _PART_CHARS))}" for name, text in shown.items()]
    return "\n\n".join(parts)


def _runs(written: list[str], length: int) -> set[tuple[str, ...]]:
    runs = (tuple(written[start : start + length]) for start in range(len(written) - length + 1))
    return {run for run in runs if not STOP_WORDS.issuperset(run)}
