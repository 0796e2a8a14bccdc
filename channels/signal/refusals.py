"""What the bridge's refusals mean. Nearly all are a 400, passing or not, so only their words tell them apart."""

import re

from core.errors import ChannelError, OutageError
from core.markup import printable

_PASSING = re.compile(r"Socket|UnexpectedError|UnknownHost|network|time[d ]*out", re.IGNORECASE)
_RATE_LIMITED = re.compile(r"rate.?limit|proof.?required|captcha", re.IGNORECASE)
_CURES = {
    r"untrusted|identity_failure": "If your safety number changed, trust the new one as docs/signal.md shows.",
    r"unregistered": "Check that SIGNAL_OWNER is on Signal.",
    r"not registered|authorization failed|account does not exist": "Link the bridge again with `penny signal link`.",
}
_QUOTED_CHARS = 200


class RejectedError(ChannelError):
    """The bridge gave no reason that is known, so what was sent may be the cause."""


def refusal(status: int, body: object, pause: float) -> ChannelError:
    """`pause` is how long to keep quiet under a rate limit."""
    fields = body if isinstance(body, dict) else {}
    reason = _brief(fields.get("error") or f"HTTP {status}")
    if status == 429 or _RATE_LIMITED.search(reason):
        tokens = fields.get("challenge_tokens")
        challenge = f" The challenge is {_brief(tokens[0])}." if isinstance(tokens, list) and tokens else ""
        cure = "If that lasts, solve a captcha as docs/signal.md shows."
        return OutageError(f"Signal is limiting how much she sends. {cure}{challenge}", pause)
    if status in (502, 503, 504):
        return OutageError(f"The Signal bridge answered {status}. It may be starting; if this lasts, read its log.")
    said = f"The Signal bridge refused: {reason}."
    for words, cure in _CURES.items():
        if re.search(words, reason, re.IGNORECASE):
            return ChannelError(f"{said} {cure}")
    kind = ChannelError if _PASSING.search(reason) else RejectedError
    return kind(f"{said} If this lasts, read its log and update it.")


def _brief(text: object) -> str:
    return " ".join(printable(str(text)).split())[:_QUOTED_CHARS].rstrip(".")
