"""Tells a request to log in from the page that was wanted."""

import re
from urllib.parse import urlsplit

from core.evidence import Page

_BRIEF_CHARS = 400
_SHORT_CHARS = 1500
_LOG_IN = r"(?:log|sign)[ _-]?(?:in|on)"
_LOGIN_ADDRESS = re.compile(
    rf"^(?:{_LOG_IN}|sso|auth)\.|/(?:wp-|service)?(?:{_LOG_IN}|sso|authwall|authorize|sessions?/new)(?:$|[/.;])", re.I
)
_LOGIN_TITLE = re.compile(rf"(?:^|[|·:–—-] )(?:please )?{_LOG_IN}(?: required| to .{{1,60}})?(?:$| [|·:–—-])", re.I)
_DEMAND = re.compile(
    rf"(?:please|must|need to|have to) (?:{_LOG_IN}|be (?:logged|signed) in)\b"
    rf"|\b{_LOG_IN} (?:is )?required|\b{_LOG_IN} to (?:continue|view|see|read|access)",
    re.IGNORECASE,
)
_PASSWORD_FIELD = re.compile(r"<input\b[^<>]{0,500}type=[\"']?password", re.IGNORECASE)


def asks_for_login(asked: str, page: Page, html: str) -> bool:
    """Many pages have a login box or a "sign in to comment" beside their text, so one sign alone is not enough."""
    if _is_login_address(page.url) and not _is_login_address(asked):
        return True
    if page.structured or len(page.text) > _SHORT_CHARS:
        return False
    titled, demands = bool(_LOGIN_TITLE.search(page.title)), bool(_DEMAND.search(page.text))
    if _PASSWORD_FIELD.search(html):
        return titled or demands or not re.search(r"\w[.!。](?:\s|$)", page.text)
    return len(page.text) <= _BRIEF_CHARS and (titled or (demands and page.text.count(".") < 3))


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"))
