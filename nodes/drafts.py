"""What a model wrote, before it is checked or shown."""

from core.models.door import Written
from core.text import sentences


def tidied(written: Written) -> str:
    """A small model goes round in circles until it is cut off in the middle of a sentence."""
    text = written.text
    if written.cut_off and len(said := sentences(text)) > 1:
        text = text.rstrip().removesuffix(said[-1])
    return "\n\n".join(dict.fromkeys(filter(None, map(str.strip, text.split("\n\n")))))
