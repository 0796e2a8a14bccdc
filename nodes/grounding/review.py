"""Checks a whole answer, sentence by sentence, and writes it out again with the citations that it has earned."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from core.text import sentences
from nodes.grounding.chatter import assertion
from nodes.grounding.claims import Claim, Given
from nodes.grounding.figures import Figure
from nodes.grounding.languages import language
from nodes.grounding.links import addresses, without_invented_links
from nodes.grounding.markdown import Piece, pieces, plain, without_source_list
from nodes.grounding.replies import Reply, reply
from nodes.grounding.sources import Source
from nodes.grounding.support import THRESHOLD, Finding, Verdict, judge

UNCONFIRMED = " _(unconfirmed)_"
_ENDING = re.compile(r"[.!:。！：]?$")
_JOINT = re.compile(r"[,;] (?:and |but |while |whereas )?| (?:and|but|while|whereas) ")


@dataclass(frozen=True)
class Failure:
    sentence: str
    problem: str


@dataclass
class Review:
    passed: int = 0
    """How many factual sentences hold."""
    failures: list[Failure] = field(default_factory=list)
    quotes: dict[int, list[str]] = field(default_factory=dict)
    """By source number, in order of first citation."""
    translated: bool = False
    """Some of the answer is in another language than its source, so only its figures and names were checked."""
    _parts: list[tuple[Piece, list[int] | None]] = field(default_factory=list, repr=False)
    """Each piece with the sources that support it, or `None` if it failed."""

    def render(self, numbers: Mapping[int, int]) -> str:
        """The final Markdown. `numbers` maps each key of `quotes` to the number that the reader sees."""
        return "".join(_marked(piece, cited, numbers) for piece, cited in self._parts).strip()


def _marked(piece: Piece, cited: list[int] | None, numbers: Mapping[int, int]) -> str:
    shown = sorted({numbers[number] for number in cited or () if number in numbers})
    mark = UNCONFIRMED if cited is None else " " * bool(shown) + "".join(f"[{number}]" for number in shown)
    if not mark:
        return piece.text
    if piece.kind == "row" and piece.text.endswith("|"):
        return f"{piece.text[:-1].rstrip()}{mark} |"
    return piece.text + mark if cited is None else _ENDING.sub(lambda end: mark + end[0], piece.text, count=1)


def review(draft: str, sources: Mapping[int, str], given: Given) -> Review:
    known = {*given.links, *(address for text in (given.text, *sources.values()) for address in addresses(text))}
    draft = without_invented_links(without_source_list(draft), known)
    examiner = _Examiner(sources, given, plain(draft))
    result = Review()
    for piece in pieces(draft):
        findings = examiner.examine(piece)
        result.translated |= any(finding.translated for _, finding in findings)
        findings = [(number, finding) for number, finding in findings if not finding.vacuous]
        if problems := [finding.verdict.problem for _, finding in findings if not finding.verdict.supported]:
            result.failures.append(Failure(piece.text, problems[0]))
            result._parts.append((piece, None))
            continue
        result.passed += bool(findings)
        # A sum of the owner's own figures holds, but no page said so.
        quoted = [(number, finding.verdict.quote) for number, finding in findings if finding.verdict.quote]
        for number, quote in quoted:
            result.quotes[number] = list(dict.fromkeys([*result.quotes.get(number, []), quote]))
        result._parts.append((piece, [number for number, _ in quoted]))
    return result


class _Examiner:
    """Puts sentences to the sources in order, and remembers the figures that held."""

    def __init__(self, sources: Mapping[int, str], given: Given, draft: str) -> None:
        self.sources = sources or {0: "…"}  # A sum of the owner's own figures needs no page.
        # Indexing is most of the work, and a page is not needed while the cited ones hold.
        self.indexed = cache(Source)
        self.given, self.draft = given, draft
        self.language = language(draft, language(given.text, language(next(iter(self.sources.values())))))
        self.checked: list[Figure] = []
        self.replied = False

    def examine(self, piece: Piece) -> list[tuple[int, Finding]]:
        """The sources that support a piece, or else the one that came closest; none if it asserts nothing."""
        if piece.kind == "layout":
            return []
        words = plain(piece.text)
        # A colon that led up to a cited address leads up to nothing more.
        whole = self._claim(words.rstrip(": ") if piece.cited and "://" in piece.text else words)
        text = assertion(whole, piece.kind)
        # Only the first yes or no answers the question.
        if not self.replied and (answer := reply(whole.text, self.given.text)):
            self.replied = True
            findings = self._against_question(answer, piece.cited, bare=not text)
            if not text or any(not finding.verdict.supported for _, finding in findings):
                return findings
        if not text:
            return []
        findings = self._against_all(self._claim(text, plain(piece.header)), piece.cited)
        if not findings[0][1].verdict.supported and len(self.sources) > 1:
            findings = self._in_parts(text, piece.cited) or findings
        self.checked += [figure for _, finding in findings for figure in finding.figures]
        return findings

    def _against_question(self, answer: Reply, cited: tuple[int, ...], *, bare: bool) -> list[tuple[int, Finding]]:
        """A yes or no that gives its reason stands or falls with that reason, unless a page denies the yes."""
        claim = self._claim(answer.statement)
        number, finding = self._against_all(claim, cited)[0]
        if finding.vacuous or finding.translated:
            return []
        if answer.affirms:
            settled = finding.denial or finding.verdict.supported or (bare and not answer.is_advice)
            return [(number, finding)] if settled else []
        if finding.denial:
            return [(number, Finding(Verdict(True, THRESHOLD, finding.denial)))]
        # "Is it free?" shares its one word with "Under-fives go free", which does not make a no wrong.
        if bare and finding.verdict.score == 1 and len(claim.terms) + len(claim.stated) + len(claim.days) > 1:
            problem = f'the source says otherwise: "{finding.verdict.quote}"'
        elif bare and len(sentences(self.draft)) == 1 and not (answer.is_advice or claim.stated):
            problem = "the source does not say this"
        else:
            return []
        return [(number, Finding(Verdict(False, 0, problem=problem)))]

    def _claim(self, text: str, header: str = "") -> Claim:
        return Claim(text, self.language, header, self.given)

    def _against_all(self, claim: Claim, cited: tuple[int, ...]) -> list[tuple[int, Finding]]:
        def against(numbers: list[int]) -> list[tuple[int, Finding]]:
            return [(n, judge(claim, self.indexed(self.sources[n]), self.checked[-12:], self.draft)) for n in numbers]

        findings = against([number for number in cited if number in self.sources])
        if held := [pair for pair in findings if pair[1].verdict.supported and not pair[1].translated]:
            return held
        findings += against([number for number in self.sources if number not in cited])
        # A page in another language is checked less, so it must not rescue what a page in this one turned down.
        native = [pair for pair in findings if not pair[1].translated]
        foreign = [pair for pair in findings if pair[1].translated and (pair[0] in cited or not native)]
        held = [pair for pair in native if pair[1].verdict.supported] or [p for p in foreign if p[1].verdict.supported]
        closest = held or [pair for pair in findings if pair[0] in cited] or native or foreign
        return [max(closest, key=lambda pair: pair[1].verdict.score)]

    def _in_parts(self, text: str, cited: tuple[int, ...]) -> list[tuple[int, Finding]]:
        """A sentence may join what two pages say. Cut at one joint, each half must hold on a different page."""
        for joint in list(_JOINT.finditer(text))[:4]:
            halves = [self._claim(text[: joint.start()]), self._claim(text[joint.end() :])]
            if all(len(half.terms) + len(half.stated) > 1 for half in halves):
                first, second = (self._against_all(half, cited)[0] for half in halves)
                if first[1].verdict.supported and second[1].verdict.supported and first[0] != second[0]:
                    return [first, second]
        return []
