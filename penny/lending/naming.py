"""How a caller with the owner's token names itself, and gives up scopes. No other token's word is taken for that."""

from collections.abc import Mapping
from urllib.parse import quote, unquote

from penny.lending.borrower import SCOPES, Borrower, plain_name

UNNAMED = "MCP client"
_NAME, _SCOPE = "penny-client", "penny-scope"


def headers_for(borrower: Borrower) -> dict[str, str]:
    return {_NAME: quote(_tidied(borrower.name)), _SCOPE: " ".join(sorted(borrower.scopes))}


def named_in(headers: Mapping[str, str]) -> Borrower:
    asked = headers[_SCOPE].split() if _SCOPE in headers else SCOPES
    return Borrower(_tidied(unquote(headers.get(_NAME, ""))), frozenset(one for one in SCOPES if one in asked))


def _tidied(name: str) -> str:
    return plain_name(name) or UNNAMED
