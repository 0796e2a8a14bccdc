"""Puts the report together, with one numbering of its sources, and leaves the trace that `/why` and follow-ups need."""

from collections.abc import Iterator, Mapping, Sequence

from core.errors import SearchError
from core.evidence import Page
from core.markup import aside, escape
from core.messages import Answer
from core.text import shorten
from nodes.bibliography import Bibliography
from nodes.research.allotting import is_cut_off
from nodes.research.state import ReportState, Section
from nodes.selection.packing import in_reading_order
from nodes.services import Services
from nodes.state import Lookup, Trace
from nodes.verify import as_source

_TITLE_CHARS = 120


async def report(services: Services, state: ReportState) -> ReportState:
    sections = [section for section in state["written"] if not section.is_summary]
    pages = await services.memory.pages.get(passage.page_id for each in sections for passage in each.evidence)
    reasons = " ".join(dict.fromkeys(section.gap for section in sections))
    nothing = f"I have no report on “{shorten(state['topic'], _TITLE_CHARS)}”. {reasons}"

    # A follow-up carries on from the last lookup, so that one stands for the whole report.
    whole = Lookup(query=state["subject"], topic=state["topic"], page_ids=list(pages), settled=True)
    trace = Trace(
        route="search",
        lookups=[*(lookup.but(hits=[]) for lookup in state["lookups"]), whole],
        failures=[failure for each in state["written"] if each.checked for failure in each.checked.failures],
        model_problem=state["model_problem"],
    )
    await services.memory.runs.save_trace(trace.model_dump(mode="json", exclude_defaults=True))
    if pages:
        return {"reply": _composed(state, sections, pages)}
    if any(map(is_cut_off, state["lookups"])):
        raise SearchError(nothing)
    return {"reply": Answer(text=escape(nothing))}


def _composed(state: ReportState, sections: Sequence[Section], pages: Mapping[int, Page]) -> Answer:
    cited = Bibliography()
    title = shorten(state["topic"], _TITLE_CHARS)
    blocks = [f"## {escape(title[:1].upper() + title[1:] if title.split()[0].islower() else title)}"]
    summary = state["written"][-1]
    # Many read no further than the summary, so it is left out unless all of it holds.
    if summary.is_summary and summary.answer and summary.checked and not summary.checked.failures:
        blocks.append(cited.renumbered(summary.answer))
    quoted: set[tuple[int, str]] = set()
    for section in sections:
        if len(sections) > 1:
            blocks.append(f"### {escape(section.question)}")
        if section.answer:
            blocks.append(cited.renumbered(section.answer))
        elif section.gap:
            blocks.append(aside(section.gap))
        else:
            blocks += _quotes(section, pages, cited, quoted)
    blocks += map(aside, [*_remarks(sections, state["model_problem"]), *cited.remarks()])
    return Answer(text="\n\n".join(blocks), sources=list(cited.sources.values()))


def _quotes(
    section: Section, pages: Mapping[int, Page], cited: Bibliography, quoted: set[tuple[int, str]]
) -> list[str]:
    """`quoted` holds what earlier sections have shown, and is added to."""
    new = [passage for passage in section.excerpts if (passage.page_id, passage.text) not in quoted]
    if not new:
        return [aside("I found nothing on this beyond what is quoted above.")]
    quoted.update((passage.page_id, passage.text) for passage in new)
    blocks = [aside("I couldn't confirm an answer of my own here, so I quote the sources.")] * bool(section.checked)
    for page_id, quotes in in_reading_order(new).items():
        number = cited.cite(as_source(0, pages[page_id], quotes))
        blocks += ["> " + "  \n> ".join(escape(quote).splitlines()) + f" [{number}]" for quote in quotes]
    return blocks


def _remarks(sections: Sequence[Section], model_problem: str | None) -> Iterator[str]:
    if model_problem and any(section.evidence and not section.checked for section in sections):
        yield f"The quotes stand in for answers that no model could write. {model_problem}"
    if any(section.checked and section.checked.translated for section in sections):
        yield "Where a source is in another language, only figures and names were checked."
