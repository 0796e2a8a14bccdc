"""The words for numbers, days and months, as patterns and as values."""

import re
import unicodedata

from core.recurrence import MONTHS, WEEKDAYS

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = (
    {word: value for value, word in enumerate(_ONES, 1)}
    | {word: value * 10 for value, word in enumerate(_TENS, 2)}
    | {"a": 1, "an": 1, "other": 2, "first": 1, "second": 2, "third": 3, "fourth": 4}
)

HOUR = rf"(?:\d\d?|{'|'.join(_ONES[:12])})"
NUMBER = rf"(?:\d{{1,9}}(?:\.\d\d?)?|(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES[:9])}))?|{'|'.join(_ONES[::-1])})"
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
DAY = r"(?:\d\d?(?:st|nd|rd|th)?|first|second|third|fourth)"

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\u00ad]")
_LOOKALIKES = str.maketrans("’‘“”–—‑\n", "''\"\"--- ")


def tidy(text: str) -> str:
    """One space, or one line break, wherever there was any kind or number of them."""
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", _INVISIBLE.sub("", text)).strip()


def plain(text: str) -> str:
    """Tidy text as the patterns see it. It keeps its length, so that a match can be cut from the original."""
    forms = (unicodedata.normalize("NFKC", letter).lower() for letter in text.translate(_LOOKALIKES))
    return "".join(form if len(form) == 1 else "?" for form in forms)


def number(text: str) -> float:
    if digits := re.match(r"[\d.]+", text):
        return float(digits[0])
    return sum(_VALUES[word] for word in re.split("[ -]", text))


def weekday(text: str) -> int:
    """Monday is 0."""
    return WEEKDAYS.index(text[:3])


def month(text: str) -> int:
    return MONTHS.index(text[:3]) + 1
