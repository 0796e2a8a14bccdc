"""Requests that can only mean a dispatch. Each names its kind: a command, a repository, an issue, the drafts."""

import re
from collections.abc import Mapping

from core.settings.mail import MAIL_ADDRESS
from core.text import shorten
from nodes.state import Situation

_MAX_CHARS = 5000
_TITLE_CHARS = 100

_END = r"(?:,? (?:please|now|for me)){0,2}[.!?]?"
_NAME = r"(?!(?:same|last|following|next|above|line)\b)(?P<name>[\w.-]{1,60}?)"
_THE = r"(?:my |the )?"
_FOLDER = r"(?!(?:my|the|it|this|changes|commits|code|branch|main|master)\s)(?P<repo>[\w~/][\w./~-]{0,200})"
_REPO = r"repo(?:sitory)?"
_CHANGES = r"(?:everything|(?:the|my|all) changes)"
_MESSAGE = r",? with (?:the )?(?:commit )?message:?\s+(?P<message>.+)"
_OPEN = r"(?:open|file|create|raise|make) an? (?:new )?(?:github )?"
_ON_GITHUB = r"(?:in|on|for|to) (?P<repo>(?:https://github\.com/)?[\w-]{1,39}/[\w.-]{1,100})"
_BRANCHES = r"from (?P<branch>[\w./-]{1,200})(?: (?:in)?to (?P<base>[\w./-]{1,200}))?"
_SAYING = r"(?:\s?:\s*|,? (?:titled|called|saying|about|with (?:the )?title):?\s+)(?P<text>.+)"
_PATTERNS = [
    (action, re.compile(pattern, re.IGNORECASE | re.DOTALL))
    for action, pattern in (
        ("command", rf"(?:run|execute) (?:the|my) {_NAME} command(?: with (?P<args>.+?))?{_END}"),
        ("command", rf"(?:run|execute) {_THE}command {_NAME}{_END}"),
        ("git.commit", rf"(?:git )?commit(?: {_CHANGES}| {_THE}{_REPO})?{_MESSAGE}"),
        ("git.commit", rf"(?:git )?commit (?:{_CHANGES} (?:in|to) )?{_THE}{_FOLDER}(?: {_REPO})?{_MESSAGE}"),
        ("git.commit", rf"(?:git )?commit (?:{_CHANGES} (?:in|to) )?{_THE}{_FOLDER} {_REPO}{_END}"),
        ("git.push", rf"(?:git )?push {_THE}{_REPO}{_END}"),
        ("git.push", rf"(?:git )?push {_THE}{_FOLDER} {_REPO}(?: to (?:github|(?P<remote>[\w-]{{1,60}})))?{_END}"),
        ("git.push", rf"(?:git )?push {_THE}{_FOLDER} to (?:github|(?P<remote>origin|upstream)){_END}"),
        ("github.issue", rf"{_OPEN}issue {_ON_GITHUB}{_SAYING}"),
        ("github.pr", rf"{_OPEN}(?P<draft>draft )?(?:pr|pull request) {_ON_GITHUB} {_BRANCHES}{_SAYING}"),
    )
]

_ADDRESS = MAIL_ADDRESS.pattern
_KEEP = r"(?:save|put|leave|keep) (?:it|that|this) (?:(?:in|into|to) (?:my |the )?drafts(?: folder)?|as a draft)"
_KEEP_LAST = re.compile(rf"(?:[,;]? (?:and|then|and then)|(?<=[.!?\"”])|,)\s{_KEEP}{_END}\Z", re.IGNORECASE)
_MAIL = re.compile(
    r"(?:(?P<saves>save an? (?:e?mail )?draft(?: e?mail)?)|(?:draft|write|compose|save|put) an? (?:e-?mail|message))"
    rf"(?P<early> (?:in|to) my drafts)? (?:to|for) (?P<to>{_ADDRESS}(?:(?:,| and|, and) {_ADDRESS}){{0,9}})"
    rf"(?P<late> (?:in|to) my drafts|,? and {_KEEP})?"
    r"(?:,? with (?:the )?subject:? (?P<subject>[^\n]{1,200}?)(?: and)?)?"
    r"(?:(?:,? saying(?: that)?:?|:)\s+(?P<body>.+)|(?(subject)(?!)),? (?P<about>(?:about|\w+ing|to) .+))",
    re.IGNORECASE | re.DOTALL,
)


def heard(text: str, situation: Situation) -> Mapping[str, object] | None:
    if len(text) > _MAX_CHARS:
        return None
    for action, pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            return {"action": action, "params": _params(match)}
    return _mail(text)


def _params(match: re.Match[str]) -> dict[str, object]:
    found = {name: value for name, value in match.groupdict().items() if value}
    if message := found.get("message"):
        found["message"] = _unquoted(message)
    if text := _unquoted(found.pop("text", "")):
        first, _, rest = text.partition("\n")
        found |= {"title": shorten(first, _TITLE_CHARS), "body": rest if len(first) <= _TITLE_CHARS else text}
    return found | ({"draft": True} if "draft" in found else {})


def _mail(text: str) -> Mapping[str, object] | None:
    """Without a word of the drafts, it is a text to write here in the chat."""
    request, keeps = _KEEP_LAST.subn("", text)
    if not (match := _MAIL.fullmatch(request)) or not (keeps or match["saves"] or match["early"] or match["late"]):
        return None
    said = {part: _unquoted(match[part] or "") for part in ("subject", "body", "about")}
    return {"action": "mail.draft", "params": {"to": MAIL_ADDRESS.findall(match["to"]), **said}}


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""["“]([^"“”]+)["”][.?]?|['‘]([^'‘’]+)['’][.?]?""", text.strip())
    return quoted[1] or quoted[2] if quoted else text.strip()
