"""Reads an explicit request to go through memory. A question about the owner's past is the chat graph's."""

import re
from datetime import datetime, timedelta

from nodes.history.statements import project_of
from nodes.verbs.recall.bounds import period_named

MAX_QUERY_CHARS = 2000

LAYER_NAMES = {
    **dict.fromkeys(("decisions", "decision"), "decisions"),
    **dict.fromkeys(("threads", "thread", "open threads"), "threads"),
    **dict.fromkeys(("persona", "facts", "likes", "preferences", "profile"), "persona"),
    **dict.fromkeys(("semantic", "knowledge", "thoughts"), "semantic"),
    **dict.fromkeys(("raw", "messages"), "raw"),
    **dict.fromkeys(("documents", "document", "docs", "library"), "documents"),
    **dict.fromkeys(("notes", "note", "agent notes"), "notes"),
    **dict.fromkeys(("mail", "email", "emails", "inbox"), "mail"),
}
_PLURALS = "decisions|(?:open )?threads|persona|facts|semantic|raw|messages|documents|agent notes|mail"
_LAYERS = re.compile(rf"(?:all )?(?:(?:my|our|the) )?((?:{_PLURALS})(?:(?:, ?| and )(?:{_PLURALS}))*)(?::| |$)", re.I)
_LINKING = re.compile(r"^(?:(?:everything|anything|all) )?(?:about|on|for|regarding)\b|\b(?:for|in|on|from|and)$", re.I)
_BOUND = re.compile(
    r"\b(since|after|from|until|till|to|before|in|during|on|(?=last |this |yesterday|today|\w+ \w+ ago))\b ?", re.I
)
_BETWEEN = re.compile(r"\bbetween (.{3,30}?) and (.{3,30})$", re.IGNORECASE)
_BOUND_CHARS = 80

_LISTS = re.compile(
    r"(?:list|show)(?: me)? (?=(?:all )?(?:my|our) (?:decisions|open threads)"
    r"(?:$| (?:#|(?:about|on|for|in|from|since|until|before|last|this|and)\b)))",
    re.IGNORECASE,
)
_SEARCHES = re.compile(r"(?:search|look (?:in|through)|check) your memor(?:y|ies) (?:for|about) ", re.IGNORECASE)
_RECALLS = re.compile(
    r"recall(?:: ?| (?!(?:wh\w+|how|if|that|of|on|for|in|and|or|vs|versus|is|was|notices?|elections?|lists?|rates?"
    r"|scores?|training|petitions?|status|check|bias|meaning|means|definition|formula|alerts?"
    r"|an? (?:sent )?(?:e?mail|message))\b))",
    re.IGNORECASE,
)
_A_PRODUCT = re.compile(r"(?!.*\b(?:my|our|the|about|in|from)\b)(?=(?:.* )?(?:19|20)\d\d\b)\S+(?: \S+){2,}", re.I)
"""A make, a model and its year, whose maker may have called it back."""


def asked_for(text: str, now: datetime) -> dict[str, object] | None:
    is_question = text.rstrip().endswith("?")
    text = " ".join(text.split()).rstrip(".!? ").removesuffix(" please").rstrip(",")
    if not (found := _LISTS.match(text) or _SEARCHES.match(text) or _RECALLS.match(text)):
        return None
    arguments = typed(text[found.end() :], now)
    # "Can you recall my dentist's name?" wants an answer, and no list.
    is_bare = found.re is _RECALLS and list(arguments) == ["query"]
    return None if is_bare and (is_question or _A_PRODUCT.fullmatch(text, found.end())) else arguments


def typed(text: str, now: datetime) -> dict[str, object]:
    """The arguments in `[LAYERS] [WORDS] [#project] [since TIME] [until TIME]`."""
    arguments: dict[str, object] = {}
    text = " ".join(text.split())
    if named := _LAYERS.match(text):
        arguments["layers"], text = re.split(r", ?| and ", named[1].lower()), text[named.end() :]
        if arguments["layers"] == ["mail"]:
            return arguments | {"query": text}
    if project := project_of(text):
        arguments["project"] = project
        text = re.sub(rf"(?:\b(?:for|in|on) )?(?:project )?#{re.escape(project)}(?![\w-])", "", text, flags=re.I)
    if (span := _BETWEEN.search(text)) and period_named(span[1], now) and period_named(span[2], now):
        text = f"{text[: span.start()]}from {span[1]} to {span[2]}"
    for _ in range(2):
        text, bound = _without_last_bound(text.strip(), now)
        arguments = bound | arguments
    return arguments | {"query": _LINKING.sub("", text.strip()).strip()}


def _without_last_bound(text: str, now: datetime) -> tuple[str, dict[str, object]]:
    """Words that name no time stay in the query: "the road to Paris"."""
    for found in _BOUND.finditer(text, max(len(text) - _BOUND_CHARS, 0)):
        word, time = found[1].lower(), text[found.end() :]
        if period := period_named(time, now):
            if word in ("until", "till", "to", "before"):
                return text[: found.start()], {"until": "before " * (word == "before") + time}
            if word == "after":
                return text[: found.start()], {"since": f"after {time}"}
            # "The last 3 days" run up to now, and so does what starts at a moment.
            is_open = word == "since" or period.end - period.start < timedelta(hours=1)
            return text[: found.start()], {"since": time} if is_open else {"since": time, "until": time}
    return text, {}
