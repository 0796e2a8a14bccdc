"""Texts and blog posts."""

import re
from functools import partial
from pathlib import Path

from core.errors import ModelError
from core.messages import Draft, Status
from core.models import Prompt
from nodes.grounding.links import addresses, without_invented_links
from nodes.planning.intent import refers_back
from nodes.prompts import fill
from nodes.verbs.produce.arguments import Options, ProduceArguments
from nodes.verbs.produce.earlier import content_of, last_answer, with_sources
from nodes.verbs.produce.job import UNCHECKED, Job, Product, quoted, within
from nodes.verbs.verb import Request

MAX_BRIEF_CHARS = 6000

_SUFFIXES = (".md", ".txt")
_REPLY_TOKENS = 1400
_ORDER = re.compile(r"^(?:write|draft|compose)(?: me| us)? (?:an? )?(?:.{0,30}?\b(?:about|on) )?", re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_CUT_OFF = "The model reached its length limit, so the end is missing."


async def writing(request: Request, asked: ProduceArguments, options: Options) -> Job:
    if options.verbatim == "prompt":
        return _copying(f"Take the words {quoted(asked.prompt)}", asked.prompt, _as_file(asked.prompt))
    if options.verbatim:
        message = await last_answer(request)
        if not message.files:
            return _copying(f"Take my answer {quoted(message.text)}", message.text, _as_file(with_sources(message)))
        name = Path(message.files[0].name)
        return _copying(f"Copy {name}", name.stem, await content_of(message.files[0]), (name.suffix.lower(),))
    brief = within(MAX_BRIEF_CHARS, asked.prompt, "A request for a text")
    if problem := (await request.services.model.status()).problem:
        raise ModelError(f"I need a model to write that. {problem}")
    what = "a blog post" if asked.kind == "blog-post" else "a text"
    about = _ORDER.sub("", brief)
    return Job(f"Write {what} for the request {quoted(brief)}", about, _SUFFIXES, partial(_write, request, asked))


def prompt_for(request: Request, brief: str, task: str) -> Prompt:
    """The conversation is shown only where the request points at it."""
    history = request.situation.history[-2:] if request.situation and refers_back(brief) else []
    return Prompt(fill("produce_writer"), history, task + request.guidance.take())


def _copying(text: str, about: str, content: bytes, suffixes: tuple[str, ...] = _SUFFIXES) -> Job:
    async def make(path: Path) -> Product:
        return Product(content)

    return Job(text, about, suffixes, make)


async def _write(request: Request, asked: ProduceArguments, path: Path) -> Product:
    known = [*addresses(asked.prompt), *(request.situation.links if request.situation else ())]
    form = "Markdown" if path.suffix.lower() == ".md" else f"the contents of a {path.suffix} file"
    task = fill("produce_blog" if asked.kind == "blog-post" else "produce_text", request=asked.prompt, form=form)
    request.emit(Status(text="Writing…", stage="thinking"))
    written = await request.services.model.write(
        prompt_for(request, asked.prompt, task),
        purpose="produce",
        reply_tokens=_REPLY_TOKENS,
        on_text=lambda draft: request.emit(Draft(text=without_invented_links(draft, known))),
    )
    text = written.text.strip()
    if (fenced := _FENCED.fullmatch(text)) and "```" not in fenced[1]:
        text = fenced[1]
    if not (text := without_invented_links(text, known).strip()):
        raise ModelError("The model wrote nothing but a link that it made up, so nothing was saved. Ask again.")
    return Product(_as_file(text), (UNCHECKED, *[_CUT_OFF] * written.cut_off), text)


def _as_file(text: str) -> bytes:
    return f"{text}\n".encode(errors="replace")
