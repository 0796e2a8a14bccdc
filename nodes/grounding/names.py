"""Whether the page has the names and quotations that a claim uses."""

import re
from difflib import get_close_matches

from core.text import STOP_WORDS, fold, words
from nodes.grounding.alignment import Alignment
from nodes.grounding.claims import Claim
from nodes.grounding.dates import MONTHS, WEEKDAYS
from nodes.grounding.languages import common_words, function_words, listed, script
from nodes.grounding.sources import Source
from nodes.grounding.vocabulary import FILLER

_WORD = re.compile(r"[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+")
_COMMON_ENDING = re.compile(r"(?:s|ly|ing|ed|tion|ment|ance|ence|ity|try|ure|al|ce)$")
_GERMAN_DETERMINER = re.compile(
    r"(?:\b(?:d(?:er|ie|as|en|em|es)|k?ein\w{0,2}|[aiz]u?m|zur|vom|beim)| ) $", re.IGNORECASE
)
_DEMONYM = re.compile(r"(?<=\w{4})(?:ian|an|ese|ish)s?$")
_MANY_NAMES = 2
_TITLES = listed("mr mrs ms dr prof sir dame st saint president ceo tv ok i")


def names(claim: Claim, source: Source) -> list[list[str]]:
    """Runs of capitalised words, as written."""
    runs: list[list[re.Match[str]]] = []
    for match in _WORD.finditer(claim.prose):
        word = fold(match[0])
        idle = (
            word in STOP_WORDS or word in _TITLES or (word in FILLER and not runs) or word in WEEKDAYS or len(word) < 2
        )
        if not match[0][0].isupper() or idle or (_opens(claim, match) and word in function_words(claim.language)):
            continue
        if runs and claim.prose[runs[-1][-1].end() : match.start()] in (" ", "-", " of "):
            runs[-1].append(match)
        else:
            runs.append([match])
    found = []
    for run in runs:
        first = fold(run[0][0])
        if _opens(claim, run[0]) and first not in source.names:
            label = claim.prose[run[-1].end() :].startswith(":")
            if label or len(run) == 1 or first in common_words(claim.language) or _COMMON_ENDING.search(first):
                run = [] if label else run[1:]
        # German capitalises every noun, so only two in a row with no article or figure before them make a name.
        if claim.language == "de" and not source.names.issuperset(fold(match[0]) for match in run):
            is_noun = len(run) < 2 or _GERMAN_DETERMINER.search(claim.prose[: run[0].start()][-8:])
            run = [] if is_noun else run
        if run:
            found.append([match[0] for match in run])
    return found


def _opens(claim: Claim, word: re.Match[str]) -> bool:
    """Whether the word would be capitalised anyway."""
    before = claim.prose[max(word.start() - 40, 0) : word.start()].rstrip()
    return not any(map(str.isalpha, before)) or before[-1] in ':|"“(–—-.!?'


def _known(word: str, source: Source) -> bool:
    word = fold(word)
    if word in MONTHS:
        return any(source.forms(other) for other, number in MONTHS.items() if number == MONTHS[word])
    place = _DEMONYM.sub("", word)
    return bool(source.forms(word)) or (place != word and any(name.startswith(place) for name in source.names))


def _abbreviated(name: list[str], source: Source) -> bool:
    """Whether one of them spells out what the other gives by its initials."""
    if len(name) == 1 and name[0].isupper() and len(name[0]) < 7:
        spelt_out = r"[a-z.]{0,20} ?(?:(?:of|and|for|the) ){0,2}".join(name[0])
        return bool(re.search(rf"\b{spelt_out}", source.text))
    initials = "".join(word[0] for word in name)
    return len(name) > 1 and any(form in source.text for form in (f" {initials}", ".".join(initials) + "."))


def _displaced(name: list[str], claim: Claim, source: Source) -> bool:
    """Whether the page gives a person of two names another first name or surname."""
    if len(name) != 2 or _known(name[0], source) == _known(name[1], source):
        return False
    first, last = map(re.escape, name)
    if _known(name[0], source):
        others = re.findall(rf"\b{first} (?:of )?([A-Z][a-z]+)", source.text)
        return any(other not in claim.text for other in others[:50])
    others = re.findall(rf"\b([A-Z][a-z]{{1,20}}) {last}\b", source.text)
    return any(other[0] != first[0] and fold(other) not in STOP_WORDS | _TITLES for other in others[:50])


def _as_written(name: list[str], claim: Claim) -> str:
    return match[0] if (match := re.search("(?: of |.)".join(name), claim.prose)) else " ".join(name)


def _fills_a_slot(name: list[str], alignment: Alignment) -> bool:
    """Whether the best sentence has a name of its own after the same word: "by Eiffel" for "by Napoleon"."""
    claim, source = alignment.claim, alignment.source
    before = claim.text.partition(name[0])[0].split()[-1:]
    if not before:
        return True
    others = re.findall(rf"(?<!\w){re.escape(before[0])} ([A-Z]\w+)", source.sentences[alignment.ranking[0]].text)
    return any(fold(other) not in claim.keys for other in others)


def name_problem(alignment: Alignment) -> str:
    claim, source = alignment.claim, alignment.source
    used = names(claim, source)
    missing = [name for name in used if not any(_known(word, source) for word in name)]
    missing = [name for name in missing if not _abbreviated(name, source)]
    # Among several names that hold, one more is mostly a title or a region spelt out. It still lowers the score.
    if len(missing) == 1 and len(used) > _MANY_NAMES and not _fills_a_slot(missing[0], alignment):
        missing = []
    if missing := missing or [name for name in used if _displaced(name, claim, source)]:
        return f"the source does not mention {_as_written(missing[0], claim)}"
    return _stand_in(alignment, used)


def _stand_in(alignment: Alignment, used: list[list[str]]) -> str:
    """Catches a claim that follows one sentence closely, but with a name from elsewhere in place of that sentence's."""
    claim, source = alignment.claim, alignment.source
    opening = _WORD.search(claim.prose)
    if opening and opening[0][0].isupper() and claim.language == "en" and not _known(opening[0], source):
        word = fold(opening[0])
        if word in claim.terms and word not in common_words("en") and not _COMMON_ENDING.search(word):
            used = [*used, [opening[0]]] if not claim.prose[opening.end() :].startswith(":") else used
    for name in used:
        own = {fold(word) for word in name}
        rest = [term for term in claim.terms if term not in own]
        if not 2 <= len(rest) <= 6 or claim.quotations or source.language == "de":
            continue
        following = [index for index in alignment.ranking[:6] if all(_in_or_title(source, t, index) for t in rest)]
        near = {index for place in following for index in (0, place, *source.context[place][:2])}
        if following and not any(source.places(word)[index] for word in own for index in near):
            rivals = source.sentences[following[0]].keys & source.names - claim.keys
            if rivals - WEEKDAYS.keys() - MONTHS.keys():
                return f"the source does not say this of {' '.join(name)}"
    return ""


def _in_or_title(source: Source, term: str, index: int) -> bool:
    return bool(source.places(term)[index] or source.places(term)[0])


def translated_names(claim: Claim, source: Source) -> tuple[list[str], str]:
    """The page's words for the names that it has, and a problem if it lacks one. Spelling may shift in translation."""
    found, asked = [], set(words(claim.given.text))
    for name in names(claim, source):
        folded = [fold(word) for word in name if fold(word) not in MONTHS]
        if not folded or (script(name[0]) != source.script and not any(map(source.forms, folded))):
            continue
        kin = [
            form
            for word in folded
            for form in source.spellings(word)
            or get_close_matches(word, [n for n in source.names if n[0] == word[0]], 1, 0.65)
        ]
        if (
            not kin or (_displaced(name, claim, source) and len(kin) < 2 and name[1] not in source.text)
        ) and not asked.issuperset(folded):
            return [], f"the source does not mention {' '.join(name)}"
        found += kin
    return found, ""


def quotation_problem(claim: Claim, source: Source) -> str:
    """Quoted words must stand on the page in that order. One or two are a term, and a title is checked as a name."""
    for quotation in claim.quotations:
        if quotation[0].isupper() and all(word[0].isupper() for word in quotation.split() if len(word) > 4):
            continue
        for part in re.split(r"\.\.\.|…|\[[^\]]{0,40}\]", quotation):
            quoted = words(part)
            if len(quoted) > 2 and f" {' '.join(quoted)} " not in source.wording:
                return f'the source does not have the words "{part.strip()}"'
    return ""
