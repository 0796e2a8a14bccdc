"""Tells a member's opinion, which no page has to bear out, from a claim of fact, which one has."""

import re

from core.text import words
from nodes.grounding.agreement import agrees
from nodes.grounding.claims import Claim
from nodes.grounding.figures import Figure, figures
from nodes.grounding.languages import language
from nodes.grounding.markdown import pieces, plain
from nodes.grounding.names import names, quotation_problem
from nodes.grounding.review import UNCONFIRMED
from nodes.grounding.sources import Source
from nodes.grounding.support import judge
from nodes.state import Checked

_JUDGES = re.compile(
    r"\b(?:i|my|should|ought|would|could|might|may|maybe|perhaps|probably|if|unless|seems?|worth|better|best|too"
    r"|risks?|risky|recommend\w*|suggest|advi[cs]e|assum\w+|doubt\w*)\b|['’]d\b"
    r"|^\W*(?:yes|no|do|don['’]t|ask|avoid|book|buy|check|choose|compare|consider|get|give|go|keep|pick|start|stay"
    r"|take|try|use|wait)\b",
    re.IGNORECASE,
)
_APPEALS = re.compile(
    r"\b(?:stud(?:y|ies)|surveys?|research|data|statistics|experts|reports?|sources?) (?:\w+ )?"
    r"(?:shows?|showed|shown|says?|said|found|finds?|proves?|confirms?|agree)\b|\baccording to\b",
    re.IGNORECASE,
)
_JOINT = re.compile(r",? (?:because|since|given that|although|but) |, (?:as|so|and|which) |[;:] | ?— ?")
_COUNCIL = "The Researcher, the Critic, the Devil's Advocate, the Council and Penny."
_HANDFUL = 12


class Grounds:
    """What a view may draw on, read once for a whole speech. `said` is what the owner has told."""

    def __init__(self, said: str, evidence: str) -> None:
        self.said = said
        self.known, self.read = Source(f"{said}\n{evidence}\n{_COUNCIL}"), Source(evidence)
        self.published = figures(evidence, self.read.language)


def sparing_opinions(checked: Checked, draft: str, said: str, evidence: str) -> Checked:
    """Takes the mark off each sentence that failed only for being a view."""
    if not checked.failures:
        return checked
    grounds = Grounds(said, evidence)
    cited = {piece.text for piece in pieces(draft) if piece.cited}
    text, failures = checked.answer.text, []
    for sentence, problem in checked.failures:
        if is_opinion(plain(sentence), grounds, cited=sentence in cited):
            text = text.replace(sentence + UNCONFIRMED, sentence)
        else:
            failures.append((sentence, problem))
    return checked.but(answer=checked.answer.reworded(text), failures=failures)


def is_opinion(sentence: str, grounds: Grounds, *, cited: bool = False) -> bool:
    """A view may use the figures and names that were given, but bring none of its own, nor a false reason."""
    if cited and not _JUDGES.search(sentence):
        return False
    tongue = language(sentence, language(grounds.said))
    known, read, owners = grounds.known, grounds.read, figures(grounds.said, tongue)
    for clause in _JOINT.split(sentence):
        claim, judges = Claim(clause, tongue), bool(_JUDGES.search(clause))
        stated = [each for each in claim.stated if not (_among(each, owners) or (judges and _is_handful(each)))]
        if quotation_problem(claim, known) or not all(_among(each, grounds.published) for each in stated):
            return False
        if any(not any(map(known.forms, words(" ".join(name)))) for name in names(claim, known)):
            return False
        finding = judge(claim, read)
        asserts = _APPEALS.search(clause) or (not judges and (stated or finding.denial))
        # The sentence has failed once, so a clause of it is let through only in the source's own words.
        if asserts and not (finding.verdict.supported and all(map(read.forms, claim.terms))):
            return False
    return True


def _among(figure: Figure, given: list[Figure]) -> bool:
    return any(agrees(figure, each) for each in given)


def _is_handful(figure: Figure) -> bool:
    """In "get three quotes", the count is a proposal."""
    return bool(figure.spelt and figure.values) and max(figure.values) <= _HANDFUL
