"""The research verb: a checked report on a topic, by the research graph."""

from typing import Annotated

from pydantic import Field

from core.errors import InputError
from core.text import terms
from nodes.planning.scrub import scrub
from nodes.research.state import MAX_SOURCES, QUESTIONS, Depth
from nodes.verbs.research.speech import DEPTHS, MAX_TOPIC_CHARS, asked_for
from nodes.verbs.verb import Arguments, Request, Verb, also_called, at_most
from tools.verbs import Action, Outcome

MOST_SOURCES = 50


class ResearchArguments(Arguments, frozen=True):
    """Search the web and write a report with sources."""

    topic: Annotated[str, at_most(MAX_TOPIC_CHARS)]
    depth: Annotated[Depth, also_called(DEPTHS)] = "standard"
    max_sources: Annotated[int, Field(ge=1, le=MOST_SOURCES)] = MAX_SOURCES


async def _prepare(request: Request, arguments: ResearchArguments) -> Action:
    services, depth = request.services, arguments.depth
    topic = " ".join(services.settings.redact(arguments.topic).split())
    if not terms(scrub(topic, topic, await services.memory.profile.get())):
        raise InputError(
            "That leaves me nothing to search for, since links and your own details are never sent. Name the topic."
        )

    async def run() -> Outcome:
        given = arguments.model_dump() | {"topic": topic, "guidance": request.guidance.take()}
        state = await request.run_graph("research", given)
        questions = [
            {"question": section.question, "queries": list(dict.fromkeys(lookup.sent)), "gap": section.gap or None}
            for section, lookup in zip(state["written"], state["lookups"], strict=False)
        ]
        return Outcome(answer=state["reply"], data={"topic": topic, "depth": depth, "questions": questions})

    return Action(f"Research on the web ({depth}, up to {2 * QUESTIONS[depth]} searches): {topic}", "changes", run)


RESEARCH = Verb("research", ResearchArguments, _prepare, lambda text, _: asked_for(text))
