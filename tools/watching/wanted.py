"""What the owner is waiting for on a page."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from core.errors import InputError
from tools.watching.prices import CURRENCY, NUMBER, amount_of

_ANYTHING = re.compile(r"(?:any |a |for )?(?:changes?|updates?|anything|content|news)?", re.IGNORECASE)
_STOCK = re.compile(
    r"(?:(?:back )?in[ _-])?stock|restock(?:s|ed)?|availability|available(?: again)?|in stock again", re.IGNORECASE
)
_THE_PRICE = r"(?:(?:the|a|its) )?prices?"
_MOVES = r"(?:drops?|falls?|goes|go|gets|is|rises?|changes?|costs)"
_PRICE = re.compile(rf"{_THE_PRICE}(?: {_MOVES}(?: down| up)?)?|cheaper|on sale", re.IGNORECASE)
_LIMIT = re.compile(
    rf"(?:{_THE_PRICE} ?)?(?:{_MOVES} )?(?:(?P<below>below|under|less than|cheaper than|<)|above|over|more than|>) ?"
    rf"(?:{CURRENCY} ?)?(?P<limit>{NUMBER}) ?(?:{CURRENCY}|dollars?|euros?|pounds?|bucks)?",
    re.IGNORECASE,
)
_LIKE_A_LIMIT = re.compile(
    rf"(?:\b(?:below|under|above|over|less than|more than) |[<>]=? ?)(?:{CURRENCY} ?)?\d|^{CURRENCY} ?{NUMBER}$", re.I
)
_QUOTED = re.compile(r"(?:the (?:words?|phrase|text) )?[\"“'‘](.+)[\"”'’]", re.IGNORECASE)


@dataclass(frozen=True)
class Wanted:
    kind: Literal["content", "price", "below", "above", "stock", "words"]
    limit: Decimal = Decimal(0)
    words: str = ""

    def __str__(self) -> str:
        """One spelling for each wish, which `wanted_in` reads back."""
        limited = f"price {self.kind} {self.limit.normalize():f}"
        return {"content": "", "price": "price", "stock": "stock", "words": f"“{self.words}”"}.get(self.kind, limited)

    def is_met_by(self, amount: Decimal) -> bool:
        return amount < self.limit if self.kind == "below" else amount > self.limit


def checked_wish(typed: str) -> Wanted:
    """A limit that can't be read must not become words that no page will ever say."""
    if (wanted := wanted_in(typed)).kind == "words" and not _QUOTED.fullmatch(typed) and _LIKE_A_LIMIT.search(typed):
        raise InputError("Give one limit, such as “below 1500”. To wait for those very words, put them in quotes.")
    return wanted


def wanted_in(typed: str) -> Wanted:
    """What is in quotes, or is none of the known wishes, is words to wait for."""
    text = " ".join(typed.split())
    if quoted := _QUOTED.fullmatch(text):
        return Wanted("words", words=quoted[1].lower())
    if limit := _LIMIT.fullmatch(text):
        return Wanted("below" if limit["below"] else "above", amount_of(limit["limit"]))
    if _ANYTHING.fullmatch(text):
        return Wanted("content")
    if _PRICE.fullmatch(text):
        return Wanted("price")
    return Wanted("stock") if _STOCK.fullmatch(text) else Wanted("words", words=text.lower())
