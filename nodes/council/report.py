"""Puts the result together, with one numbering of its sources, and leaves the trace for `/why` and `/council save`."""

from collections.abc import Iterator, Mapping

from core.evidence import Page
from core.markup import aside, escape
from core.messages import Answer
from core.text import shorten, terms
from nodes.bibliography import Bibliography
from nodes.council.state import CHAIR, Absence, CouncilState, Dissent, Remark, Verdict, speakers
from nodes.research.allotting import why_nothing
from nodes.selection.packing import in_reading_order
from nodes.services import Services
from nodes.state import Trace
from nodes.verify import as_source

_TITLE_CHARS = 160
_ECHOED_TERMS = 2
_STANCES = {"partly": "agrees in part", "disagree": "disagrees"}
_NOT_SEARCHED = "Nothing was looked up: no query came of the question, and a personal one is never sent as it stands."


async def report(services: Services, state: CouncilState) -> CouncilState:
    pages = await services.memory.pages.get(passage.page_id for passage in state["excerpts"])
    cited = Bibliography()
    verdict = _verdict(state, cited)
    blocks = [f"## {escape(shorten(state['topic'], _TITLE_CHARS))}", *_outcome(verdict)]
    if verdict.transcript:
        blocks += ["### The debate", *(f"**{_speaker(each, verdict)}:** {each.text}" for each in verdict.transcript)]
    if pages and not cited.sources:
        blocks += ["### What the sources say", *_quotes(state, pages, cited)]
    remarks = [*_absences(state), *_silences(state), *_gaps(state), *state["remarks"], *cited.remarks()]
    reply = Answer(
        text="\n\n".join([*blocks, *map(aside, dict.fromkeys(remarks))]), sources=list(cited.sources.values())
    )

    trace = Trace(
        route="search" if state["lookups"] else "personal",
        lookups=[lookup.but(hits=[]) for lookup in state["lookups"]],
        failures=[failure for speech in state["transcript"] for failure in speech.failures],
        model_problem=" ".join(_absences(state)) or None,
    )
    kept = trace.model_dump(mode="json", exclude_defaults=True) | {"council": verdict.model_dump(mode="json")}
    await services.memory.runs.save_trace(kept)
    # Forgetting a message that the council echoed takes the result too.
    new = set(terms(" ".join(speech.answer.text for speech in state["transcript"]))) - set(terms(state["topic"]))
    echoed = [key for key, text in state["in_view"].items() if len(new.intersection(terms(text))) >= _ECHOED_TERMS]
    return {"reply": reply, "rests_on": echoed}


async def verdict_of(services: Services, run_id: str) -> Verdict | None:
    """None if that run held no council, or has left the run log."""
    kept = (await services.memory.runs.trace(run_id)).get("council")
    return Verdict.model_validate(kept) if kept else None


def _verdict(state: CouncilState, cited: Bibliography) -> Verdict:
    """Sources are numbered in the order in which the owner meets them."""

    def said(stage: str) -> list[Remark]:
        speeches = (speech for speech in state["transcript"] if speech.stage == stage)
        return [Remark(member=s.member.title, round=s.round, text=cited.renumbered(s.answer)) for s in speeches]

    conclusion, objections, debate = said("conclusion"), said("vote"), said("debate")
    reasons, votes = {each.member: each.text for each in objections}, state["votes"].items()
    return Verdict(
        question=state["topic"],
        recommendation=conclusion[0].text if conclusion else None,
        agreed=[title for title, vote in votes if vote == "agree"],
        dissent=[Dissent(member=who, vote=vote, reason=reasons.get(who)) for who, vote in votes if vote != "agree"],
        transcript=debate,
        rounds=state["round"],
        absent=[Absence(member=title, problem=problem) for title, problem in state["absent"].items()],
    )


def _outcome(verdict: Verdict) -> Iterator[str]:
    if not verdict.recommendation:
        failed = any(each.member == CHAIR.title for each in verdict.absent)
        yield f"I have no recommendation, since my own model {'could not answer' if failed else 'gave none'}."
        return
    yield from ("### Recommendation", verdict.recommendation, "### Dissent")
    if verdict.dissent:
        yield "\n".join(
            f"- **{each.member}** {_STANCES[each.vote]}" + (f": {each.reason}" if each.reason else ".")
            for each in verdict.dissent
        )
    if verdict.agreed:
        yield f"{'' if verdict.dissent else 'None. '}In favour: {', '.join(verdict.agreed)}."
    elif not verdict.dissent:
        yield "No member could vote, so this is my view alone."


def _speaker(remark: Remark, verdict: Verdict) -> str:
    return f"{remark.member}, round {remark.round}" if verdict.transcript[-1].round > 1 else remark.member


def _quotes(state: CouncilState, pages: Mapping[int, Page], cited: Bibliography) -> Iterator[str]:
    for page_id, quotes in in_reading_order(state["excerpts"]).items():
        number = cited.cite(as_source(0, pages[page_id], quotes))
        yield from (f"> {escape(' '.join(quote.split()))} [{number}]" for quote in quotes)


def _absences(state: CouncilState) -> Iterator[str]:
    """Members who share a model share its failure."""
    for problem in dict.fromkeys(state["absent"].values()):
        yield f"{', '.join(who for who, why in state['absent'].items() if why == problem)} dropped out. {problem}"


def _silences(state: CouncilState) -> Iterator[str]:
    heard = {speech.member for speech in state["transcript"] if speech.stage == "debate"}
    if silent := [member.title for member in speakers(state) if member not in heard]:
        yield f"{', '.join(silent)} said nothing in the debate."


def _gaps(state: CouncilState) -> Iterator[str]:
    if not state["evidence"]:
        reasons = " ".join(dict.fromkeys(map(why_nothing, state["lookups"]))) or _NOT_SEARCHED
        yield f"The council had no sources. {reasons}"
        return
    served = {passage.part for passage in state["evidence"]}
    for part, lookup in enumerate(state["lookups"]):
        if part not in served:
            yield f"“{shorten(lookup.query, 120)}”: {why_nothing(lookup)}"
