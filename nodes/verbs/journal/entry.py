"""An entry as it is given: in fields, or as a text from which code picks them."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import PydanticCustomError

from core.journal import SCORE, says_nothing, score_in
from nodes.verbs.verb import Arguments, at_most, without_blanks

MAX_CHARS = 20_000

_ALIASES = {"win": "wins", "blocker": "blockers", "notes": "note", "text": "note", "tomorrow": "remember_tomorrow"}
_LISTS = ("wins", "blockers")
_LABELS = {
    "wins": r"wins?:",
    "blockers": r"blockers?:|blocked:|blocked (?:by|on)\b:?|stuck on\b",
    "remember_tomorrow": r"(?:remember (?:for )?)?tomorrow:",
    "project": r"project:",
    "mood_text": r"mood:",
    "energy_text": r"energy:",
}
_LABELLED = re.compile("|".join(f"(?P<{name}>{label})" for name, label in _LABELS.items()), re.IGNORECASE)
_RATED = r"(?P<name>mood|energy)(?: (?:level|score|today|is|was|as|at|an?)){0,3} ?[:=]? ?"
_RATING = re.compile(rf"{_RATED}{SCORE}(?:[\s,(–—-]+(?P<words>.+?))?[.!)]?", re.IGNORECASE)
_RATING_WITHIN = re.compile(rf"\b{_RATED}(?P<score>[1-5])(?:/5| out of 5)?(?: today)?(?=[.!]?$|, | and | but )", re.I)
_UNIT = re.compile(r"(?:hour|minute|day|week|time)s?\b", re.IGNORECASE)
_FIELD_AHEAD = r"(?=(?:wins?|blockers?|blocked|project|(?<!remember )(?<!for )tomorrow):|(?:mood|energy)[:=]? ?\d)"
_SENTENCE_END = r"(?<=[.!?])(?<!^\d\.)(?<!^\d\d\.)(?<!\b[a-z]\.)(?<!\b(?:[DM]r|Ms|St|vs)\.)(?<!\bMrs\.) "
_BREAK = re.compile(
    rf"(\n|; ?|{_SENTENCE_END}|,(?: and)? (?=blocked (?:by|on) |stuck on |remember tomorrow:|mood:|energy:)"
    rf"|(?:,? and |, ?|(?<=\d) ){_FIELD_AHEAD}|(?<=[1-5]) (?=blocked ))",
    re.IGNORECASE | re.MULTILINE,
)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) +")


def _listed(given: object) -> object:
    if isinstance(given, str):
        given = [_BULLET.sub("", item.strip()) for item in re.split(r"[\n;]", given)]
    if isinstance(given, list):
        return [item for item in given if not isinstance(item, str) or item.strip()]
    return given


def _no_switch(given: object) -> object:
    if isinstance(given, bool):
        raise ValueError("it should be a whole number from 1 to 5")
    return given


Text = Annotated[str, at_most(MAX_CHARS)]
Items = Annotated[list[Text], BeforeValidator(_listed)]
Score = Annotated[int, Field(ge=1, le=5), BeforeValidator(_no_switch)]


class Entry(Arguments, frozen=True):
    wins: Items = Field(default_factory=list)
    blockers: Items = Field(default_factory=list)
    mood_score: Score | None = None
    energy_score: Score | None = None
    note: Text = ""
    remember_tomorrow: Text = ""
    mood_text: SkipJsonSchema[Text] = ""
    energy_text: SkipJsonSchema[Text] = ""
    project: SkipJsonSchema[Annotated[str, at_most(200)]] = ""
    weekly_review_flag: SkipJsonSchema[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _in_fields(cls, given: object) -> object:
        if len(str(given)) > MAX_CHARS:
            raise PydanticCustomError("string_too_long", f"it should have at most {MAX_CHARS:,} characters")
        if isinstance(given, str):
            return fields_in(given)
        if not isinstance(given, dict):
            return given
        filled = without_blanks(given)
        fields = {_field(name, value): value for name, value in filled.items()}
        if len(fields) < len(filled):
            raise ValueError("it gives one field under two names")
        return fields


def _field(name: str, value: object) -> str:
    if name in ("mood", "energy"):
        return f"{name}_text" if isinstance(value, str) and not value.strip().isdigit() else f"{name}_score"
    return _ALIASES.get(name, name)


def fields_in(text: str) -> dict[str, Any]:
    """Picks out "mood 4", "win: …" and the like. All else is the note, as it was written."""
    fields: dict[str, Any] = {name: [] for name in _LISTS}
    note, heading, is_item = "", "", False
    pieces = _BREAK.split("\n".join(text.removeprefix("\ufeff").splitlines()).replace("\xa0", " "))
    for piece, gap in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        clause = _BULLET.sub("", piece.strip())
        label = _LABELLED.match(clause)
        rest = clause[label.end() :].strip() if label else ""
        name = (label and label.lastgroup) or ""
        if _take_rating(fields, clause):
            heading = ""
        elif name in _LISTS and not rest:
            heading, is_item = name, True
        elif rest and _take(fields, name, rest):
            heading, is_item = name if name in _LISTS else "", gap.startswith(";") and "s:" in clause[:9].lower()
        elif heading and clause and (is_item or _BULLET.match(piece.strip())):
            _take(fields, heading, clause)
            is_item = gap.startswith(";")
        else:
            note += piece + gap
            for found in _RATING_WITHIN.finditer(clause):
                fields.setdefault(f"{found['name'].lower()}_score", int(found["score"]))
    return fields | {"note": re.sub(r"(?:,? and|[,;])$", "", note.strip())}


def _take_rating(fields: dict[str, Any], clause: str) -> bool:
    # "Energy 120 pounds this month" rates nothing.
    if not (found := _RATING.fullmatch(clause)) or (found["words"] and len(found["score"]) > 1):
        return False
    if _UNIT.match(found["words"] or ""):
        return False
    name = found["name"].lower()
    if f"{name}_score" in fields or (found["words"] and not _take(fields, f"{name}_text", found["words"])):
        return False
    fields[f"{name}_score"] = score_in(found, name)
    return True


def _take(fields: dict[str, Any], name: str, words: str) -> bool:
    """False if that field is taken already."""
    words = words.removesuffix(".")
    if name in _LISTS:
        fields[name] += [words] * (not says_nothing(words))
        return True
    return bool(fields.setdefault(name, words) == words)
