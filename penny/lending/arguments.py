"""What an agent may pass to the tools. A refusal says how to mend the call, and never quotes it."""

import re
from collections.abc import Callable
from contextlib import suppress

from core.errors import InputError, TooLargeError
from core.markup import printable
from core.text import words
from memory.transfer.fields import storable

MAX_NOTE_CHARS = 8000
MAX_QUERY_CHARS = 4000
MAX_QUESTION_CHARS = 500
MAX_TAGS = 20
MAX_TAG_CHARS = 64
MAX_RESULTS = 25
QUESTIONS = 3
CONFIDENCES = {"low": 0.3, "medium": 0.6, "high": 0.9}


def text_in(given: object, name: str, limit: int) -> str:
    if isinstance(given, str) and len(given) > limit:
        raise TooLargeError(f"{name} has {len(given):,} characters, and the limit is {limit:,}. Send a shorter one.")
    if not isinstance(given, str) or not words(given):
        raise InputError(f"{name} should be a text with words in it.")
    return printable(str(storable(given)).replace("\r\n", "\n")).strip()


def tags_in(given: object, redact: Callable[[str], str]) -> list[str]:
    tags = given.split(",") if isinstance(given, str) else [] if given is None else given
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        raise InputError('tags should be a list of short texts, like ["backups", "nas"].')
    if len(tags) > MAX_TAGS:
        raise TooLargeError(f"A note can have {MAX_TAGS} tags, and this has {len(tags):,}. Keep the telling ones.")
    cleaned = (redact(text_in(tag, "A tag", MAX_TAG_CHARS)) for tag in tags if tag.strip())
    return list(dict.fromkeys(re.sub(r"\s+", "-", tag.removeprefix("#").lower()) for tag in cleaned))


def confidence_in(given: object) -> float:
    if given is None:
        return CONFIDENCES["medium"]
    if isinstance(given, str):
        with suppress(ValueError):
            given = CONFIDENCES.get(given.strip().lower()) or float(given)
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= 1:
        raise InputError("confidence should be a number from 0 to 1, or one of low, medium and high.")
    return float(given)


def questions_in(given: object) -> list[str]:
    if not isinstance(given, list) or len(given) != QUESTIONS:
        raise InputError("questions should be a list of three questions that the note answers, as one would ask them.")
    return list(dict.fromkeys(" ".join(text_in(one, "A question", MAX_QUESTION_CHARS).split()) for one in given))


def limit_in(given: object) -> int:
    if isinstance(given, str) and re.fullmatch("[0-9]{1,3}", given):
        given = int(given)
    if isinstance(given, bool) or not isinstance(given, int | float) or given not in range(1, MAX_RESULTS + 1):
        raise InputError(f"limit should be a whole number from 1 to {MAX_RESULTS}.")
    return int(given)
