"""The verdict on one sentence against one page."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from core.text import fold, sentences
from nodes.grounding.agreement import agrees
from nodes.grounding.alignment import Alignment
from nodes.grounding.anchoring import Anchoring, Spot
from nodes.grounding.arithmetic import CUE_WORDS, Arithmetic
from nodes.grounding.claims import Claim
from nodes.grounding.dates import WEEKDAYS
from nodes.grounding.departures import departures
from nodes.grounding.figures import Figure, figures
from nodes.grounding.languages import language
from nodes.grounding.markdown import plain
from nodes.grounding.names import name_problem, names, quotation_problem, translated_names
from nodes.grounding.skies import sky_problem
from nodes.grounding.sources import Source

THRESHOLD = 0.5
"""A claim is supported from this score up."""
_DOUBT = 0.8
"""What is left of the score for each problem, and for each word of a name that the page lacks."""
_FIGURE_LIMIT = 40


@dataclass(frozen=True)
class Verdict:
    supported: bool
    score: float
    """From 0 to 1; higher is better supported."""
    quote: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    figures: tuple[Figure, ...] = ()
    """Those that held, and may feed the arithmetic of later sentences."""
    translated: bool = False
    vacuous: bool = False
    """It had nothing that could be checked."""
    denial: str = ""
    """The page's sentence that says otherwise."""


def check(claim: str, evidence: str) -> Verdict:
    """A claim of several sentences is as good as its weakest."""
    source, text = Source(evidence), plain(claim)
    tongue = language(text, source.language)
    findings: list[Finding] = []
    for sentence in dict.fromkeys(sentences(text)):
        checked = [figure for finding in findings[-10:] for figure in finding.figures]
        findings.append(judge(Claim(sentence, tongue), source, checked, text))
    verdicts = [finding.verdict for finding in findings if not finding.vacuous]
    return min(verdicts, key=lambda verdict: verdict.score, default=_NOTHING.verdict)


_NOTHING = Finding(
    Verdict(False, 0, problem="the claim has nothing that can be checked against the source"), vacuous=True
)


def judge(claim: Claim, source: Source, checked: Sequence[Figure] = (), draft: str = "") -> Finding:
    if not source.sentences:
        return Finding(Verdict(False, 0, problem="the source is empty"))
    if len(claim.stated) > _FIGURE_LIMIT:
        return Finding(Verdict(False, 0, problem=f"one sentence has over {_FIGURE_LIMIT} figures, too many to check"))
    alignment = Alignment(claim, source)
    translated = claim.language != source.language
    spots, computed, problems = _check_figures(alignment, checked, draft, translated=translated)
    problems += _weekday_problems(claim)
    denial = ""
    if translated:
        found, problem = translated_names(claim, source)
        problems += filter(None, [problem])
        if not (claim.stated or found or problems):
            return Finding(_NOTHING.verdict, translated=True, vacuous=True)
        share, needed, chosen = 0.6, 0.5, alignment.coverage(dict.fromkeys(found, 1))[1]
    else:
        if not claim.terms and not claim.stated:
            return _NOTHING
        problems += filter(None, [name_problem(alignment), quotation_problem(claim, source)])
        share, needed, chosen = _wording(alignment, spots, computed)
        if (against := alignment.contradiction()) is not None:
            denial = alignment.quote(against)
            problems.append(f'the source says otherwise: "{denial}"')
        if share < needed:
            problems.append("the source does not say this")
        if other_weather := sky_problem(alignment):
            denial = alignment.quote(alignment.ranking[0])
            problems.append(other_weather)
        if not problems and not computed:
            problems += islice(departures(alignment), 1)
        share *= _DOUBT ** sum(not source.forms(fold(word)) for name in names(claim, source) for word in name)
    if problems:
        verdict = Verdict(False, THRESHOLD * share * _DOUBT ** len(problems), problem=problems[0])
        return Finding(verdict, translated=translated, denial=denial)
    quote = _quote(alignment, [spot.index for spot in spots], chosen)
    return Finding(Verdict(True, THRESHOLD + (1 - THRESHOLD) * share, quote), tuple(claim.stated), translated)


def _quote(alignment: Alignment, with_figures: list[int], with_words: list[int]) -> str:
    """A first line that dates the text shows when a thing was said, not what, so it is quoted last."""
    dateline = {0}.intersection(alignment.source.datelines)
    places = set(with_figures) - dateline or set(with_words) - dateline or {*with_figures, *with_words}
    return alignment.quote(min(places, key=alignment.ranking.index)) if places else ""


def _check_figures(
    alignment: Alignment, checked: Sequence[Figure], draft: str, *, translated: bool
) -> tuple[list[Spot], list[Figure], list[str]]:
    """Where the page gives the claim's figures, which of them were computed, and what is wrong with the rest."""
    claim, source = alignment.claim, alignment.source
    anchoring = Anchoring(alignment, translated=translated)
    results = {figure: anchoring.find(figure) for figure in claim.stated}
    spots = [result for result in results.values() if isinstance(result, Spot)]
    problems = {figure: result for figure, result in results.items() if isinstance(result, str)}
    computed: list[Figure] = []
    for said in list(problems):
        held = [*checked, *(figure for figure in results if figure not in problems)]
        read = anchoring.subjects(said)
        working = Arithmetic(claim, held, [spot.figure for spot in read], source.text, draft)
        if said in problems and (operands := working.operands(said)) is not None:
            # The owner's own figures may be repeated as part of a sum that holds.
            done = [said, *(other for other in problems if any(agrees(other, operand) for operand in operands))]
            computed += done
            problems = {figure: problem for figure, problem in problems.items() if figure not in done}
            spots += [spot for spot in read if spot.figure in operands]
    for said in [figure for figure in problems if _is_granted(claim, figure)]:
        computed.append(said)
        del problems[said]
    return spots, computed, list(problems.values())


def _is_granted(claim: Claim, said: Figure) -> bool:
    """The owner's own figure, where it is not put forward as a fact: "for 2 people", or a date whose day is asked."""
    if not any(agrees(said, told) for told in figures(claim.given.text[:4000], claim.language)):
        return False
    if said.when:
        return bool(claim.terms) and all(term.startswith("@") or term in ("falls", "day") for term in claim.terms)
    before = fold(claim.prose[: said.start]).split()[-1:]
    return before == ["your"] or (before == ["for"] and said.noun in ("people", "servings", "portions", "guests"))


def _weekday_problems(claim: Claim) -> list[str]:
    days = [figure for figure in claim.figures if figure.when and figure.when[0].day]
    named = {WEEKDAYS[word] for word in claim.keys & WEEKDAYS.keys() if not word.endswith("days")}
    if len(days) != 1 or len(named) != 1:
        return []
    when = days[0].when[0]
    day = when.on(claim.given.today if claim.relative_days else None)
    if day and len(days[0].when) == 1 and day.weekday() not in named:
        return [f"{days[0].text} is a {calendar.day_name[day.weekday()]}"]
    return []


def _wording(alignment: Alignment, spots: list[Spot], computed: list[Figure]) -> tuple[float, float, list[int]]:
    """The share of the claim that the page covers, the share that it has to, and the sentences that cover it."""
    claim, source = alignment.claim, alignment.source
    wanted = {term: alignment.weights[term] for term in claim.terms}
    if computed:
        # The words of a calculation come from the question, or say how it was done. No page has to have them.
        excused = CUE_WORDS.union(Claim(claim.given.text[:4000], claim.language).terms)
        wanted = {t: w for t, w in wanted.items() if source.forms(t) or not (t in excused or t.startswith("@"))}
    # A name of three words is one fact, and must not outweigh what is said about it.
    for name in names(claim, source):
        for word in wanted.keys() & set(map(fold, name)):
            wanted[word] = wanted[word] / len(name) ** 0.5
    covered, chosen = alignment.coverage(wanted)
    held = len(spots) + len(computed)
    total = sum(wanted.values()) + max(len(claim.stated), held)
    share = (covered + held) / total if total else 1
    # One word in two can be chance; five in ten is not.
    return share, 0.25 + 0.6 / max(len(wanted) + len(claim.stated), 2), chosen
