"""`/why`: how the last answer came about."""

from core.evidence import carrier_of
from core.markup import escape
from core.messages import Message
from core.text import shorten
from nodes.state import Trace
from penny.commands.call import Call, Command
from penny.commands.thoughts import provenance

_ROUTES = {
    "search": "I looked it up.",
    "earlier": "I went back to the pages of the answer before.",
    "memory": "I went through what you have told me, and looked nothing up.",
    "personal": "It was about you, so nothing was looked up.",
    "write": "It was a writing task, so nothing was looked up.",
    "chat": "It was small talk, so nothing was looked up.",
    "private": "It was private, so nothing was looked up.",
    "document": "I answered from your attachment, and looked nothing up.",
    "rework": "It was a writing task on your attachment, so nothing was looked up.",
    "sums": "It was a sum, so nothing was looked up.",
}


async def _run(call: Call) -> str:
    memory = call.services.memory
    exchanges = await memory.messages.exchanges(1, private=True)
    if not exchanges:
        return "I haven't answered anything yet."
    question, answer = exchanges[0].question, exchanges[0].answer
    thought = await memory.thoughts.carried_by(answer.id)
    run_id = (thought and thought.run_id) or answer.run_id or ""
    trace = Trace.model_validate(await memory.runs.trace(run_id))
    calls = await memory.runs.calls(run_id)
    route = _ROUTES[trace.route] if trace.route else "The run log no longer holds its details."
    sections = {
        "Queries": [escape(query) for lookup in trace.lookups for query in dict.fromkeys(lookup.sent)],
        "Pages": list(
            dict.fromkeys(
                escape(f"{url}: not read. {problem}" if problem else url)
                for lookup in trace.lookups
                for url, problem in lookup.visits.items()
            )
        ),
        "Supporting quotes": _quotes(answer),
        "Not confirmed": [escape(f"“{sentence}”: {why}") for sentence, why in trace.failures],
        "Problems": [escape(text) for text in (*(each.problem for each in trace.lookups), trace.model_problem) if text],
        "Model calls": [f"{made.purpose}: {made.outcome}, {made.seconds:.1f} s" for made in calls],
    }
    said = escape(shorten(" ".join((question or answer).text.split()), 120))
    opening = f"You said “{said}”. {route}" if question else f"I said “{said}”, unasked."
    if thought:
        opening += f" That was thought {thought.id}, from {provenance(thought)}."
        opening += "" if trace.lookups or question else " The run log no longer holds its details."
    listed = (
        f"**{title}**\n\n" + "\n".join(f"- {line}" for line in lines) for title, lines in sections.items() if lines
    )
    return "\n\n".join([opening, *listed])


def _quotes(answer: Message) -> list[str]:
    return [
        escape(f"“{' '.join(quote.split())}” from {source.title if carrier_of(source.url) else source.url}")
        for source in answer.sources
        for quote in source.quotes
    ]


WHY = Command("why", "", "Show the last answer's queries, pages and supporting quotes.", _run)
