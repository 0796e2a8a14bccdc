"""`/profile`: the owner's name, place and time zone."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from core.errors import InputError, ModelError, TooLargeError
from core.markup import escape, printable
from core.models import Prompt
from core.text import fold
from memory.profile import Profile
from nodes.personas import persona
from nodes.prompts import fill
from nodes.services import Services
from penny.commands.call import Call, Command
from penny.commands.learned.notes import save
from tools.places import find_place, find_zone

MAX_CHARS = 500

_FORM = "Give a name and a town, like: Ada, London."
_NAME = re.compile(r"[^\W\d_][\w.'’-]{0,39}(?: [\w.'’-]{1,40}){0,4}")
_SENTENCE = re.compile(r"\b(?:i|im|my|me|name|live|from|in|hi|hey|hello|it['’]s|this)\b", re.IGNORECASE)
_SAYS_NAME = re.compile(
    r"(?:\b(?i:my name is|my name['’]s|call me|i['’]?m|i am|it['’]s|this is) |^(?=\S+(?: \S+)? (?:from|in) ))"
    r"(?!(?i:i|in|from|living|based|now|moving)\b)([^\W\d][\w'’-]*(?: (?!I\b)[A-Z][\w'’-]+){0,2})"
)
_SAYS_PLACE = re.compile(
    r"\b(?:in|from|(?:moved|moving) to) ([^\W\d][\w ,'’-]*?)(?: now| these days| and .*)?(?:[.!]|$)"
)
_ONE_FIELD = re.compile(r"(?:(name)|location|place|town|city)(?: is |[:=] ?| )([^:=]+)", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_BIRTH = re.compile(
    r"[,;.]? ?\b(?:and )?(?:(?:(?:i was )?born(?: on)?|(?:my )?(?:dob|date of birth|birthday)(?: is)?):? )?"
    rf"({_YEAR}-\d\d-\d\d|(?:{_MONTH} {_DAY},? |{_DAY} (?:of )?{_MONTH},? |\d\d?[./-]\d\d?[./-]){_YEAR})\b",
    re.IGNORECASE,
)


class Introduced(BaseModel):
    name: str
    location: str


async def _run(call: Call) -> str:
    if call.text:
        return await introduce(call.services, call.text, call.message_id)
    profile = await call.services.memory.profile.get()
    if not profile.name:
        return "I have no profile for you yet. Set one like this: `/profile Ada, London`."
    return _shown(call.services, profile)


async def introduce(services: Services, text: str, message_id: int | None = None) -> str:
    """Save the profile that `text` gives. Nothing is saved unless all of it is understood.

    No code needs a date of birth, so it is kept as it was typed, like any other fact.
    """
    if len(text) > MAX_CHARS:
        raise TooLargeError(f"A profile has at most {MAX_CHARS} characters. {_FORM}")
    text = " ".join(text.split())
    if not (born := _BIRTH.search(text)):
        return await _save_profile(services, text)
    rest = (text[: born.start()] + text[born.end() :]).strip(" ,;.")
    saved = await _save_profile(services, rest) if rest else ""
    fact = f"my birthday is {born[1]}"
    return f"{saved} {await save(services, 'fact', fact, None, fact, message_id)}".strip()


async def _save_profile(services: Services, text: str) -> str:
    known = await services.memory.profile.get()
    name, *place = (part.strip(" \"'“”") for part in re.split("[,;，]", text.rstrip(".!,;")))
    try:
        if _SENTENCE.search(name) or _ONE_FIELD.match(name) or not (place and all(place) and _NAME.fullmatch(name)):
            raise InputError(f"I couldn't make out your name and place. {_FORM}")
        profile = Profile(name, *await asyncio.to_thread(_locate, place))
    except InputError:
        said = await _from_free_text(services, text)
        name = said.name or known.name or ""
        if not _NAME.fullmatch(name) or not (said.location or (said.name and known.name and not place)):
            raise
        profile = replace(known, name=name)
        if said.location:
            profile = Profile(name, *await asyncio.to_thread(_locate, [said.location]))
    await services.memory.profile.save(profile)
    return f"{'Updated' if known.name else 'Nice to meet you'}. {_shown(services, profile)}"


async def from_fields(name: str, location: str, zone: str) -> Profile:
    """A profile whose parts are given apart. With no zone, the location's is found."""
    name, location, zone = (" ".join(printable(part).split()) for part in (name, location, zone))
    if not _NAME.fullmatch(name):
        raise InputError("Give a name of up to five words that begins with a letter, like Ada.")
    if not location:
        raise InputError("Give your town, like London.")
    if zone:
        if not (known := await asyncio.to_thread(find_zone, zone)):
            raise _unknown_zone(zone)
        return Profile(name, location, known)
    if not (place := await asyncio.to_thread(find_place, location)):
        raise InputError(f"I don't know where {location} is. Give its time zone too, such as Europe/London.")
    return Profile(name, location, place.zone)


async def _from_free_text(services: Services, text: str) -> Introduced:
    if (field := _ONE_FIELD.fullmatch(text.rstrip(".!"))) and not _SENTENCE.search(field[2]):
        if not field[1]:
            return Introduced(name="", location=field[2])
        if _NAME.fullmatch(field[2]):
            return Introduced(name=field[2], location="")
    name, place = _SAYS_NAME.search(text), _SAYS_PLACE.search(text)
    said = Introduced(name=name[1] if name else "", location=place[1].strip(" ,") if place else "")
    if not (said.name and said.location):
        with suppress(ModelError):
            prompt = Prompt(persona(services), [], fill("profile", text=text))
            guess = await services.model.decide(prompt, Introduced, purpose="profile")
            # Only what the owner really wrote is believed.
            name_given = (
                guess.name.strip() if fold(guess.name) in fold(text) and not _SENTENCE.search(guess.name) else ""
            )
            place_given = guess.location.strip() if fold(guess.location.partition(",")[0]) in fold(text) else ""
            if name_given != place_given:
                return Introduced(name=said.name or name_given, location=said.location or place_given)
    return said


def _locate(parts: list[str]) -> tuple[str, str]:
    """The location and its zone. The last part may name the zone, or else a region, as in "Paris, Texas"."""
    *town, last = parts
    whole = ", ".join(parts)
    zone = find_zone(last) if town else None
    if town and "/" in last and not zone:
        raise _unknown_zone(last)
    if not (zone and ("/" in last or zone == "UTC")) and (place := find_place(whole)):
        return whole, place.zone
    if zone:
        return ", ".join(town), zone
    raise InputError(f"I don't know where {whole} is. Add its time zone, like: Ada, Little Snoring, Europe/London.")


def _unknown_zone(typed: str) -> InputError:
    return InputError(f"I don't know the time zone {typed}. Use a name such as Europe/London.")


def _shown(services: Services, profile: Profile) -> str:
    now = services.local_time(profile)
    where = f"in {profile.location}, where" if profile.location else "and"
    return escape(f"You're {profile.name} {where} it's {now:%H:%M} ({now.tzinfo}).")


PROFILE = Command(
    "profile", "[NAME, TOWN[, ZONE] | name NAME | place TOWN]", "Show or set your name, place and time zone.", _run
)
