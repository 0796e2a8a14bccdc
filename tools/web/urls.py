"""Addresses as text: finding them in a message, and telling when two name the same page."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

MAX_URL_CHARS = 8000
DEFAULT_PORTS = {"http": 80, "https": 443}

_START = re.compile(r"(?<![a-z0-9])https?://|(?<![a-z0-9@./-])www\.(?=\w)", re.IGNORECASE)
_ENDS = frozenset('<>"`“”‘«»…—。，、；：！？（）「」『』【】')
_OPENERS = {")": "(", "]": "[", "}": "{"}
_TRAILING = ".,;:!?'’*~|\\"
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")


def urls_in(text: str) -> list[str]:
    """The addresses in a message, in order and without repeats. `www.` ones are given `https://`."""
    found: dict[str, str] = {}
    position = 0
    while start := _START.search(text, position):
        position = _end_of_url(text, start.end())
        in_emphasis = text[start.start() - 1 : start.start()] == "_"
        url = text[start.start() : position].rstrip(_TRAILING + "_" * in_emphasis)
        if start.group().endswith("."):
            url = f"https://{url}"
        if is_web_url(url):
            found.setdefault(normalise(url), url)
    return list(found.values())


def _end_of_url(text: str, start: int) -> int:
    """A closing bracket belongs to the address only if its opening one does, as in `/wiki/Mercury_(planet)`."""
    opened = dict.fromkeys(_OPENERS.values(), 0)
    for position in range(start, len(text)):
        char = text[position]
        if char.isspace() or char in _ENDS or text.startswith((",http", ";http"), position):
            return position
        if char in opened:
            opened[char] += 1
        elif char in _OPENERS:
            if not opened[_OPENERS[char]]:
                return position
            opened[_OPENERS[char]] -= 1
    return len(text)


def is_web_url(url: str) -> bool:
    if len(url) > MAX_URL_CHARS or _BLANK.search(url):
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(url: str) -> str:
    """The host, with its port if the address names one, and never with a password."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return ""


def normalise(url: str) -> str:
    """A key that is equal for two spellings of the same page."""
    try:
        parts = urlsplit(url.strip())
        host = host_of(url.strip()).removesuffix(f":{DEFAULT_PORTS.get(parts.scheme)}")
        return urlunsplit((parts.scheme, host, _encoded(parts.path or "/"), _encoded(parts.query), ""))
    except ValueError:
        return url.strip().partition("#")[0]


def _encoded(part: str) -> str:
    return _ESCAPE.sub(lambda escape: escape.group().upper(), quote(part, safe="%/:?=&@!$'()*+,;[]"))
