"""Writes and checks the sections, and then their summary. One at a time, which is how a local model serves them."""

from core.errors import ModelError
from core.models import Prompt
from core.text import shorten
from nodes.drafts import tidied
from nodes.personas import persona
from nodes.progress import announce
from nodes.prompts import fill
from nodes.prompts.parts import repair_request, tagged_sources
from nodes.research.state import ReportState, Section
from nodes.selection.packing import pack
from nodes.selection.splitting import Piece
from nodes.services import Services
from nodes.verify import DraftState, verify_draft

_SUMMARY_TOKENS = 200
_SUMMED_CHARS = 4000


async def write(services: Services, state: ReportState) -> ReportState:
    section = state["waiting"][0]
    if state["model_problem"] or not section.evidence:
        return {"draft": None}
    pages = await services.memory.pages.get(passage.page_id for passage in section.evidence)
    task = fill(
        "research_summary" if section.is_summary else "research_section",
        sources=tagged_sources(section.evidence, pages),
        today=f"{state['today']:%d %B %Y}",
        topic=state["topic"],
        question=section.question,
        repair=repair_request(section.checked) if section.checked else "",
    )
    tokens = min(services.parameters.answer_max_tokens, (await services.model.status()).window * 2 // 5)
    if section.is_summary:
        announce("Summing up…")
        purpose, tokens = "summary", min(tokens, _SUMMARY_TOKENS)
    else:
        announce(f"Writing {len(state['written']) + 1} of {len(state['questions'])}: {shorten(section.question, 80)}")
        purpose = "section"
    try:
        written = await services.model.write(
            Prompt(persona(services), (), task + state.get("guidance", "")),
            purpose=f"research: {'repair' if section.checked else purpose}",
            reply_tokens=tokens,
        )
    except ModelError as error:
        return {"draft": None, "model_problem": str(error)}
    return {"draft": tidied(written)}


async def verify(services: Services, state: ReportState) -> ReportState:
    """Each section has a repair of its own."""
    section, *others = state["waiting"]
    draft: DraftState = {
        "draft": state["draft"],
        "evidence": section.evidence,
        "today": state["today"],
        "steps_left": services.parameters.message_max_steps - 1,
    }
    if section.checked:
        draft |= {"checked": section.checked, "repairing": True}
    found = await verify_draft(services, draft, state["topic"])
    section = section.but(checked=found.get("checked", section.checked))
    if found["repairing"]:
        return {"waiting": [section, *others]}
    return {"waiting": others, "written": [*state["written"], section]}


async def sum_up(services: Services, state: ReportState) -> ReportState:
    """The summary is written from the words that bore the sections out. A lone answer needs none."""
    answers = [section.answer for section in state["written"] if section.answer]
    if len(answers) < 2:
        return {"waiting": []}
    pages = await services.memory.pages.get(each.page_id for section in state["written"] for each in section.evidence)
    page_ids = {page.url: page_id for page_id, page in pages.items()}
    quotes = [
        (place, page_ids[source.url], quote)
        for answer in answers
        for source in answer.sources
        for place, quote in enumerate(source.quotes)
    ]
    # Positions are set apart, or the quotes would be joined as if they had stood together.
    pieces = [Piece(page_id, 2 * n, n, quote, "") for n, (_, page_id, quote) in enumerate(sorted(quotes))]
    evidence = pack(pieces, state["topic"], 0, _SUMMED_CHARS, state["section_tokens"])
    return {"waiting": [Section(question=state["topic"], evidence=evidence, is_summary=True)]}
