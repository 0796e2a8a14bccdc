"""The links in a message, and whether the owner wants them read in their browser."""

import re
from collections.abc import Sequence

from core.models import Turn
from nodes.planning.intent import is_pasted
from tools.web import is_web_url, urls_in

_COMMAND = re.compile(r"/browse\b[:,]?\s*<?([^\s>]+)>?(.*)", re.IGNORECASE | re.DOTALL)
_THERE = r"(?:my (?:own )?(?:browser|firefox|logins?)|the browser)\b"
_PHRASE = re.compile(rf",? ?\b(?:in|with|using|through|via|use) {_THERE}(?: to\b)?", re.IGNORECASE)
_ORDER = re.compile(r"\b(?:open|read|look|check|visit|browse|fetch|get|try|use|using|summari[sz]e|say)s?\b", re.I)
_COMPLAINT = re.compile(r"\b(?:why|won['’]?t|can['’]?t|cannot|doesn['’]?t|don['’]?t|not|never|without)\b", re.I)
_AGAIN = re.compile(
    r"(?:(?:ok|okay|then|now|please|can you|could you),? )*"
    rf"(?:(?:(?:try|open|read|do)(?: it| that| this| the (?:link|page)| again)* )?(?:in|with|using)|use|try) {_THERE}"
    r"(?:,? (?:then|instead|please))*\W*",
    re.IGNORECASE,
)


def split_links(text: str) -> tuple[list[str], str]:
    """The addresses in a message, and the words around them."""
    links = urls_in(text)
    for link in links[:50]:
        text = text.replace(link, "").replace(link.partition("://")[2], "")
    return links, text


def browse_command(text: str) -> str | None:
    """`/browse URL QUESTION` without the command, if it does begin with an address. Its `https://` may be left out."""
    if not (found := _COMMAND.fullmatch(text)):
        return None
    address, question = found.groups()
    if "://" not in address and re.match(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:$|[/?#])", address):
        address = f"https://{address}"
    return f"{address}{question}" if is_web_url(address) and urls_in(address) else None


def browser_request(text: str, history: Sequence[Turn]) -> str | None:
    """The links and the question, if they are meant for the browser. "Try it in my browser" means the last message."""
    if commanded := browse_command(text):
        return commanded
    if _AGAIN.fullmatch(text):
        last = next((turn.text for turn in reversed(history) if turn.role == "user"), "")
        return None if is_pasted(last) or not urls_in(last) else browse_command(last) or last
    links, said = split_links(text)
    if not links or not (found := _PHRASE.search(said)):
        return None
    before = said[: found.end()]
    # "Why does it not load in my browser?" asks for nothing, and a pasted text is not the owner speaking.
    is_order = _ORDER.search(before) or _PHRASE.fullmatch(before.strip())
    return text if is_order and not (_COMPLAINT.search(before) or is_pasted(said)) else None
