"""The recall verb: memory by layer, project and date. No model is needed, except to answer from mail."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from core.errors import InputError
from core.messages import Answer, Source
from core.text import excerpt, terms
from memory.layers import Layer, Wanted, look_through
from memory.recall.messages import floor_for
from memory.recall.query import read_query
from nodes.mail.asking import ask
from nodes.mail.speech import asks_about_mail
from nodes.services import Services
from nodes.state import Lookup, Situation, Trace
from nodes.verbs.dispatch import DISPATCH
from nodes.verbs.recall.bounds import bounds
from nodes.verbs.recall.listing import listing, scope
from nodes.verbs.recall.speech import LAYER_NAMES, MAX_QUERY_CHARS, asked_for
from nodes.verbs.verb import Arguments, Request, Verb, at_most
from tools.verbs import Action, Outcome

MAX_ITEMS = 100
_ITEM_CHARS = 2000
_MEMORY = Source(n=1, url="penny:memory", title="My memory", quotes=[], kind="message")


def _layers(given: object) -> object:
    names = re.split(r"[,\s]+", given.strip()) if isinstance(given, str) else given
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return given
    return list(dict.fromkeys(LAYER_NAMES.get(name.strip().lower(), name) for name in names if name.lower() != "all"))


def _label(given: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", label := given.removeprefix("#").lower()):
        raise ValueError("it should be one word of up to 40 characters, like #shop")
    return label


class RecallArguments(Arguments, frozen=True):
    """Search memory, kept documents or the mailbox."""

    query: Annotated[str, at_most(MAX_QUERY_CHARS)] = ""
    layers: Annotated[list[Literal[Layer, "mail"]], BeforeValidator(_layers), Field(default_factory=list)]
    project: Annotated[str, AfterValidator(_label)] = ""
    since: Annotated[str, at_most(80)] = ""
    until: Annotated[str, at_most(80)] = ""
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 10


async def _prepare(request: Request, arguments: RecallArguments) -> Action:
    if "mail" not in arguments.layers:
        return _from_memory(request.services, arguments, await request.services.now())
    if arguments.project or arguments.since or arguments.until:
        raise InputError("Mail is not narrowed by project, since or until. Put the time in the question itself.")
    mail = await ask(request, arguments.query)
    if arguments.layers == ["mail"]:
        return mail
    memory = _from_memory(request.services, arguments, await request.services.now())

    async def run() -> Outcome:
        recalled, read = await memory.run(), await mail.run()
        text = f"{recalled.answer.text}\n\n**In your mail**\n\n{read.answer.text}"
        return Outcome(
            answer=Answer(text=text, sources=read.answer.sources), data=recalled.data | read.data, private=True
        )

    return replace(mail, text=f"{memory.text}\n{mail.text}", run=run)


def _from_memory(services: Services, arguments: RecallArguments, now: datetime) -> Action:
    named = [layer for layer in arguments.layers if layer != "mail"]
    query = read_query(arguments.query, now)
    start, end = bounds(arguments.since, arguments.until, now)
    wanted = Wanted(
        layers=named or get_args(Layer),
        limit=arguments.limit + 1,
        query=query.text,
        terms=query.terms or tuple(dict.fromkeys(terms(query.text))),
        project=arguments.project or None,
        start=start,
        end=end,
    )
    asked = scope(wanted, named)

    async def run() -> Outcome:
        floor = floor_for(replace(query, personal=True), services.parameters)
        found = await look_through(services.indexes, services.embedder, wanted, floor)
        items = [
            item.model_copy(
                update={
                    "time": item.time and item.time.astimezone(now.tzinfo),
                    "text": excerpt(item.text, wanted.terms, _ITEM_CHARS),
                }
            )
            for item in found[: arguments.limit]
        ]
        has_more = len(found) > len(items)
        # With a source and this trace, a follow-up question goes to memory too, and not to the web.
        trace = Trace(route="memory", lookups=[Lookup(kind="memory", query="", topic=wanted.query[:300] or asked)])
        await services.memory.runs.save_trace(trace.model_dump(mode="json", exclude_defaults=True))
        return Outcome(
            answer=Answer(text=listing(items, wanted, asked, has_more=has_more), sources=[_MEMORY] * bool(items)),
            data={"results": [item.model_dump(mode="json") for item in items], "more": has_more},
            # A document's or a note's words must not find their way into a query.
            private=any(item.layer in ("documents", "notes") for item in items),
        )

    return Action(f"Look {asked}", "reads", run)


def _heard(text: str, situation: Situation) -> Mapping[str, object] | None:
    if len(text) > MAX_QUERY_CHARS:
        return None
    if asks_about_mail(text):
        return None if DISPATCH.heard(text, situation) else {"query": text, "layers": ["mail"]}
    return asked_for(text, situation.now)


RECALL = Verb("recall", RecallArguments, _prepare, _heard)
