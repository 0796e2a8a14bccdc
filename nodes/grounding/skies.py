"""Whether a forecast gives the weather that a claim gives, on the same day. One word is the whole fact here."""

from collections.abc import Iterator

from core.text import words
from nodes.grounding.alignment import Alignment
from nodes.grounding.languages import listed
from nodes.grounding.polarity import NEGATIONS
from nodes.grounding.sources import Clause, Sentence

_KINDS = {
    word: kind
    for kind, names in {
        "sun": "sun sunny sunshine",
        "dry weather": "dry",
        "cloud": "cloud clouds cloudy overcast",
        "rain": "rain rains rainy raining rainfall wet drizzle drizzly shower showers showery downpour downpours",
        "snow": "snow snows snowy snowing snowfall sleet blizzard",
        "fog": "fog foggy mist misty",
        "storms": "storm storms stormy thunder thundery thunderstorm thunderstorms lightning",
        "hail": "hail",
    }.items()
    for word in names.split()
}
_IMPLIED = {"rain": {"cloud"}, "snow": {"cloud"}, "fog": {"cloud"}, "storms": {"cloud", "rain"}, "sun": {"dry weather"}}
_HEAVY = listed("heavy torrential downpour downpours blizzard")
_UNSURE = NEGATIONS | listed("t chance risk unlikely little if possible zero")
_LIKELY_PERCENT = 30


def sky_problem(alignment: Alignment) -> str:
    claim = alignment.claim
    if claim.keys.isdisjoint(_KINDS):
        return ""
    days = claim.days_in(0, len(claim.prose))
    for clause in claim.clauses[:20]:
        days = claim.days_in(clause.start, clause.end) or days
        forecast = list(_forecast(alignment, days))
        if not any(figure.unit and figure.unit.kind == "temperature" for day in forecast for figure in day.figures):
            continue
        given = {kind for day in forecast for part in day.clauses for kind in _expected(day, part)}
        given = given.union(*(_IMPLIED.get(kind, ()) for kind in given))
        if given and (missing := _expected(claim, clause) - given):
            return f"the forecast does not give {min(missing)} for that day"
    return ""


def _forecast(alignment: Alignment, days: list[str]) -> Iterator[Sentence]:
    """The sentences about those days. One that names no day goes on from the last that did."""
    page = alignment.source.sentences
    if not days:
        yield from (page[index] for index in alignment.ranking[:6])
        return
    # A long forecast has each weekday twice, so a date is the better guide.
    wanted = {day for day in days if "-" in day and alignment.source.forms(day)} or set(days)
    left = 0
    for sentence in page:
        if any(key.startswith("@") for key in sentence.keys):
            left = 0 if wanted.isdisjoint(sentence.keys) else 6
        if left > 0 or ("now" in sentence.keys and not alignment.claim.keys.isdisjoint(("now", "today"))):
            yield sentence
        left -= 1


def _expected(sentence: Sentence, clause: Clause) -> set[str]:
    """The weather that a clause says there will be: not "no rain", "0 mm of rain" or "a 5% chance of rain"."""
    said = words(clause.text)
    amounts = [f for f in sentence.figures if clause.start <= f.start < clause.end and f.unit and f.values]
    odds = [figure.values[0] for figure in amounts if figure.unit and figure.unit.kind == "percent"]
    none = any(figure.values[0] == 0 and figure.unit and figure.unit.kind == "length" for figure in amounts)
    kinds = {_KINDS[word] for word in said if word in _KINDS}
    if max(odds) < _LIKELY_PERCENT if odds else not _UNSURE.isdisjoint(said):
        return kinds & {"dry weather"} if "not" not in said and "t" not in said else set()
    kinds -= {"rain", "snow"} if none else set()
    return kinds | {f"heavy {kind}" for kind in kinds & {"rain", "snow"} if not _HEAVY.isdisjoint(said)}
