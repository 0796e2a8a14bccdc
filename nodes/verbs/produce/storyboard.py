"""What a video shows and says, slide by slide."""

from math import ceil

from pydantic import BaseModel

from core.errors import ModelError
from core.text import sentences, shorten
from nodes.grounding.links import without_addresses
from nodes.prompts import fill
from nodes.verbs.produce.arguments import MAX_SLIDES
from nodes.verbs.produce.earlier import paragraphs
from nodes.verbs.produce.job import UNCHECKED
from nodes.verbs.produce.writing import prompt_for
from nodes.verbs.verb import Request

_USUAL_SLIDES = 4
_TOKENS_A_SLIDE = 140
_POINTS = 4
_LINE_CHARS = 140
_NARRATION_CHARS = 800
_UNPLANNED = "No model could plan the slides, so they hold your own words."


class Slide(BaseModel):
    heading: str
    points: list[str]
    narration: str


class Storyboard(BaseModel):
    title: str
    slides: list[Slide]


async def planned(request: Request, brief: str, count: int | None) -> tuple[Storyboard, tuple[str, ...]]:
    """With what the owner should know of its making."""
    wanted = count or _USUAL_SLIDES
    prompt = prompt_for(request, brief, fill("produce_slides", request=brief, count=wanted))
    try:
        plan = await request.services.model.decide(
            prompt, Storyboard, purpose="produce", reply_tokens=100 + wanted * _TOKENS_A_SLIDE
        )
    except ModelError as error:
        return from_words(brief), (f"{_UNPLANNED} {error}",)
    tidied = {slide.narration: slide for slide in map(_tidied, plan.slides) if slide.heading}
    if not (slides := list(tidied.values())[: count or MAX_SLIDES]):
        return from_words(brief), (_UNPLANNED,)
    title = _plain(plan.title) or slides[0].heading
    return Storyboard(title=title, slides=[Slide(heading=title, points=[], narration=title), *slides]), (UNCHECKED,)


def from_words(text: str) -> Storyboard:
    """A slide a paragraph, or several where there are too many. Every word is spoken, though not all may show."""
    found = paragraphs(text)
    step = ceil(len(found) / MAX_SLIDES)
    slides = []
    for start in range(0, len(found), step):
        narration = "\n".join(found[start : start + step])
        heading, *points = (shorten(sentence, _LINE_CHARS) for sentence in sentences(narration))
        slides.append(Slide(heading=heading.removesuffix("."), points=points[:_POINTS], narration=narration))
    return Storyboard(title=slides[0].heading, slides=slides)


def _tidied(slide: Slide) -> Slide:
    heading, points = _plain(slide.heading), list(dict.fromkeys(filter(None, map(_plain, slide.points))))[:_POINTS]
    narration = _plain(slide.narration, _NARRATION_CHARS) or "\n".join([heading, *points])
    return Slide(heading=heading, points=points, narration=narration)


def _plain(text: str, limit: int = _LINE_CHARS) -> str:
    return shorten(" ".join(paragraphs(without_addresses(text))), limit)
