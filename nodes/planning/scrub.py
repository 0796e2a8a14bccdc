"""Clears a query of what would tell a search engine who is asking."""

import re

from core.text import STOP_WORDS, fold
from memory.profile import Profile

QUERY_MAX_CHARS = 300

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}")
_URL = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]{0,200}\d[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z])(?:\w{20,}|[\w-]{32,})")
_DIGITS = re.compile(r"(?<![\w,.])(?:[A-Z]{1,4}-?|\+|\()?\d(?:[ ./()-]{0,2}\d){6,40}[A-Z]?\b")
_NOT_PERSONAL = re.compile(
    r"(?:\d{1,2} ?)?(?:(?:1\d|20)\d\d[ /-]{0,3})+(?:\d{1,2}){0,2}|\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}"  # dates
    r"|CVE-\d{4}-\d+|KB\d{7}|97[89](?:-?\d){10}|[1-9]\d{0,2}(?:[. ]\d{3}){0,2}[. ]?000|\d{1,3}\.\d+"  # public numbers
)
_LABELLED = re.compile(
    r"\b((?:account|acct|card|policy|passport|customer|membership|order|reference|phone|sort code|ssn|pin|password)"
    r"(?: (?:number|no\.?|id|is))*[ :#]+)(?!(?:19|20)\d\d\b)(?=\S{0,30}\d)[^\s,?]{4,}",
    re.IGNORECASE,
)
_STREET = re.compile(
    r"\b(?P<number>\d{1,5}[a-z]?),? (?:(?!(?:the|of|in|on|a|to|for|and|by)\b)[^\W\d][\w'’.]{0,30} ){1,3}"
    r"(?:street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|terrace|crescent|(?-i:Drive|Close|Way|Place|Court|Gardens))\b"
    r"|\b\w{0,30}(?:stra(?:ss|ß)e|str\.|weg|gasse|straat) (?P<trailing>\d{1,4}[a-z]?)\b"
    r"|\b(?P<leading>\d{1,4}),? (?:rue|avenue|calle)(?: (?:de|du|des|la))* \w+",
    re.IGNORECASE,
)
_POSTCODE = re.compile(r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{5}-\d{4})\b")
_NEARBY = re.compile(r"\b(?:near|nearest|around|close to|live[sd]? at|address|my|i)\b|\b(?:from|to) \d", re.IGNORECASE)
_INTRODUCTION = re.compile(
    r"(?:\b(?i:my name is|my name['’]s)|\bcall me|^Call me) ([A-Z][\w'’-]+(?: [A-Z][\w'’-]+){0,2})"
)


def holds_identifiers(text: str) -> bool:
    numbers = (match.group() for match in _DIGITS.finditer(text))
    return any(pattern.search(text) for pattern in (_EMAIL, _IBAN, _TOKEN, _LABELLED)) or any(
        map(_is_personal, numbers)
    )


def scrub(query: str, message: str, profile: Profile) -> str:
    """`query` without the owner's name, addresses and numbers. `message` is what it was made from."""
    query = " ".join(query.split())[: 4 * QUERY_MAX_CHARS]
    for pattern in (_URL, _EMAIL, _IBAN, _TOKEN, _POSTCODE):
        query = pattern.sub(" ", query)
    query = _DIGITS.sub(lambda match: " " if _is_personal(match.group()) else match.group(), query)
    query = _LABELLED.sub(r"\1", query)
    # A famous address keeps its street. One that may be the owner's goes altogether.
    theirs = _NEARBY.search(message) or _STREET.search(profile.location or "")
    query = _STREET.sub(lambda found: " " if theirs else found[0].replace(found[found.lastgroup or 0], ""), query)
    for name in (profile.name or "", *_INTRODUCTION.findall(message)):
        query = without(query, name)
    query = re.sub(r" (?=[,.?!])", "", " ".join(query.split()))
    return query[:QUERY_MAX_CHARS].strip(" ,;:")


def without(text: str, name: str) -> str:
    """`text` without any word of `name`, however accented. An owner called Will may still ask what will happen."""
    parts = {part for part in re.findall(r"\w+", fold(name)) if len(part) > 1}
    if not name.isascii():
        text = text.replace(name, " ")  # Not every script puts spaces around a name.

    surnames = parts - set(re.findall(r"\w+", fold(name))[:1])

    def keep(word: re.Match[str]) -> str:
        # "Stephen King" and "King's Cross" say nothing of an owner called Ada King.
        before = re.search(r"(?<=\w )([A-Z][a-z]+) $", text[max(word.start() - 40, 0) : word.start()])
        after_own = not parts.isdisjoint(fold(text[: word.start()]).split()[-1:])
        is_other = (before and not after_own) or (
            word[0] != word[1] and not after_own and re.match(r" [A-Z][a-z]", text[word.end() :])
        )
        if fold(word[1]) not in parts or word[1] in STOP_WORDS or (is_other and fold(word[1]) in surnames):
            return word[0]
        return ""

    return " ".join(re.sub(r"(\w+)(?:['’]s\b)?", keep, text).split())


def town_of(profile: Profile) -> str:
    """The owner's location without any street or postcode in it."""
    location = _POSTCODE.sub("", _STREET.sub("", profile.location or ""))
    return ", ".join(part.strip() for part in re.sub(r"\d+", "", location).split(",") if part.strip())


def _is_personal(number: str) -> bool:
    return not _NOT_PERSONAL.fullmatch(number)
