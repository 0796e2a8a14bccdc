"""Talk changes nothing. Where the owner or the model may think that it did, she says so."""

import re

from nodes.planning.intent import is_pasted, without_preamble

ONLY_TALK = "That reply is only talk: it set, sent, changed and erased nothing. /help shows what I can do."

_DONE = (
    r"(?:added|set(?: up)?|saved|sent|booked|ordered|scheduled|cancell?ed|deleted|removed|erased|forgotten|updated"
    r"|changed|moved|created|filed|e-?mailed|muted|stopped|turned (?:on|off))"
)
_CLAIM = re.compile(
    rf"\bI(?:['’]ve| have| just)(?: just| now| already| gone ahead and)? {_DONE}\b|\bconsider it done\b"
    rf"|(?:^|[.!] )(?:(?:all )?done[.!,]|all set\b|(?:I )?{_DONE} (?:it|that|them|the|your|to)\b)"
    rf"|\b(?:reminder|timer|alarm|e-?mail|message|watch|list|calendar) (?:is|has been)(?: now)? {_DONE}\b"
    r"|\bI(?:['’]ll| will) (?:remind|notify|alert|ping|let you know|keep an eye|book|order|send|e-?mail|stop|cancel)\b",
    re.IGNORECASE,
)
_NEEDS_A_COMMAND = {
    r"help(?: me)?\W*$": "/help shows what I can do.",
    r"(?:move|change|reschedule|postpone|push) .{0,60}\b(?:reminder|alarm|timer|briefing)\b": (
        "No reminder was changed. /unschedule cancels it, and /remind sets it anew."
    ),
    r"stop (?:watching|monitoring|tracking) (?:the|that|this|it)\b": (
        "No watch was stopped. /watch lists them, and /unwatch NUMBER stops one."
    ),
    r"(?:call me|my name is (?:now|actually)) (?-i:[A-Z])|i(?:['’]ve| have)? (?:just )?moved to (?-i:[A-Z]\w+\W*$)": (
        "Your profile is as it was. /profile name NAME and /profile place TOWN change it."
    ),
}


def claims_a_deed(draft: str) -> bool:
    return bool(_CLAIM.search(draft))


def pointer_for(text: str) -> str | None:
    """For a wish that stayed chat, because its words do not say enough to act on."""
    request = "" if is_pasted(text) else without_preamble(text)
    return next((pointer for wish, pointer in _NEEDS_A_COMMAND.items() if re.match(wish, request, re.I)), None)
