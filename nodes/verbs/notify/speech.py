"""Which plain sentences ask for a notice. "Notify me when…" is a watch, and "remind me" a reminder."""

import re

_DIGEST = r"(?:to|in|into|for) (?:my|the|today['’]s|tonight['’]s) (?:next |daily |evening )?digest"
_PUT = r"(?:put|add|save|keep|note)"
_CHANNEL = r"(?: (?:on|via|to|in|through|over) (?P<channel>telegram|signal|discord))"
_SAYING = r"(?:,? (?:saying|that says|which says)(?: that\b)?[:, ]| ?:)"
_FOR_THE_DIGEST = (
    re.compile(rf"{_PUT}(?: this| that)? {_DIGEST}(?: ?[:,]| that )(?P<message>.+)", re.IGNORECASE | re.DOTALL),
    re.compile(rf"{_PUT} (?!(?:this|that|it) (?:to|in|into|for) )(?P<message>.{{1,500}}?) {_DIGEST}[.!?]?", re.I),
)
_TEST = re.compile(rf"send me a test (?:notification|notice|alert|message){_CHANNEL}?[.!?]?", re.IGNORECASE)
_AT_ONCE = re.compile(
    r"(?:send me an? (?:(?P<severity>critical|urgent|high|medium|low|info)(?:[ -](?:priority|severity))? )?(?:test )?"
    r"(?:(?P<service>telegram|signal|discord) )?(?:notification|notice|alert|message)|(?:notify|message|ping) me)"
    rf"{_CHANNEL}?{_SAYING}(?P<message>.+)",
    re.IGNORECASE | re.DOTALL,
)
_LATER = re.compile(r"\s*(?:when|if|once|as soon as|in \d+)\b", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“']([^\"“”]+)[\"”'][.!?]?")


def request_in(text: str) -> dict[str, object] | None:
    """The verb's arguments."""
    for pattern in _FOR_THE_DIGEST:
        if found := pattern.fullmatch(text):
            return {"message": _unquoted(found["message"]), "channel": "digest"}
    if _TEST.fullmatch(text):
        text = f"{text.rstrip('.!?')}: This is a test."
    if not (found := _AT_ONCE.fullmatch(text)) or _LATER.match(found["message"]):
        return None
    channel = found["channel"] or found["service"]
    return {"message": _unquoted(found["message"]), "severity": found["severity"] or "high", "channel": channel}


def _unquoted(text: str) -> str:
    return found[1] if (found := _QUOTED.fullmatch(text.strip())) else text.strip()
