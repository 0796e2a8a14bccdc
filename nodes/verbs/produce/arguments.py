"""What can be asked of `produce`."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from core.messages import MAX_MESSAGE_CHARS
from nodes.verbs.verb import Arguments, at_most, without_blanks
from tools.verbs.files import MAX_PATH_CHARS

MAX_SLIDES = 12
LAST_ANSWER = {"options": {"verbatim": "last-answer"}}

Kind = Literal["text", "blog-post", "image", "audio", "video"]

_ALIASES = {
    "blog": "blog-post", "blogpost": "blog-post", "post": "blog-post", "article": "blog-post",
    "picture": "image", "drawing": "image", "speech": "audio", "voice": "audio", "note": "text", "markdown": "text",
}  # fmt: skip
_SIDES = range(64, 4097)


def _spelt(value: object) -> object:
    if not isinstance(value, str):
        return value
    name = re.sub(r"[\s_]+", "-", value.strip().lower())
    return _ALIASES.get(name, name)


def _size(value: str) -> str:
    sides = re.fullmatch(r"([0-9]{1,4}) ?[xX×] ?([0-9]{1,4})", value)
    if not sides or any(int(side) not in _SIDES for side in sides.groups()):
        raise ValueError(f"it should be like 1024x768, with sides of {_SIDES[0]} to {_SIDES[-1]} pixels")
    return "x".join(sides.groups())


class Options(Arguments, frozen=True):
    verbatim: Annotated[Literal["prompt", "last-answer"], BeforeValidator(_spelt)] | None = None
    """The words to use as they are, with no model."""
    size: Annotated[str, AfterValidator(_size)] | None = None
    slides: Annotated[int, Field(ge=1, le=MAX_SLIDES)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _liberally(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        given = dict(given)
        if isinstance(given.get("verbatim"), bool):
            given["verbatim"] = "prompt" if given["verbatim"] else None
        if "width" in given and "height" in given:
            given["size"] = f"{given.pop('width')}x{given.pop('height')}"
        return without_blanks(given)


class ProduceArguments(Arguments, frozen=True):
    """Make a file. audio reads the prompt aloud."""

    kind: Annotated[Kind, BeforeValidator(_spelt)]
    prompt: Annotated[str, Field(min_length=1), at_most(MAX_MESSAGE_CHARS)]
    output_path: Annotated[str, at_most(MAX_PATH_CHARS)] | None = None
    options: Options | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_prompt(cls, given: object) -> object:
        """Her last answer needs none."""
        match given:
            case {"options": {"verbatim": verbatim} as options, **rest} if _spelt(verbatim) == "last-answer":
                return {**rest, "prompt": "Her last answer", "options": options}
        return given
