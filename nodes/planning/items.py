"""Finds what "the second item" means in her last answer."""

import re

from core.text import fold, sentences

_PLACES = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "last": 0}
_THING = r"(?:item|one|point|story|headline|bullet|article|thing)"
_POINTS_AT = re.compile(
    rf"(?:\bthe ({'|'.join(_PLACES)}|[1-9](?:st|nd|rd|th)) {_THING}"
    r"|(?:\b(?:item|point|story|on number|about number) |#)([1-9]))"
    r"(?:,? (?:please|mean|about|for me|a bit|more|in (?:more )?detail|(?:of|in|from) (?:that|the|your) \w+))*\W*$"
)
_LISTED = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) +(.+)", re.MULTILINE)
_CITATION = re.compile(r" ?(?<!\\)\[(\d{1,2})\]")
_LONGEST = 100


def item_meant(text: str, last_answer: str) -> tuple[str, list[int]] | None:
    """The item's words, and the numbers of the sources that it cites."""
    if len(text) > _LONGEST or not (found := _POINTS_AT.search(fold(text))):
        return None
    place = _PLACES[found[1]] if found[1] in _PLACES else int((found[1] or found[2])[0])
    cited = [block for block in last_answer.split("\n\n") if _CITATION.search(block)]
    items = _LISTED.findall(last_answer) or (cited if len(cited) > 1 else sentences("".join(cited)))
    if not items or place > len(items):
        return None
    item = items[place - 1]
    return _CITATION.sub("", item).strip("> "), [int(number) for number in _CITATION.findall(item)]
