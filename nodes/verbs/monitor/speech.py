"""Which plain sentences are about watches. Each must name something that can be watched."""

import re
from collections.abc import Sequence

from nodes.verbs.monitor.subjects import pace_of, target_of
from tools.watching.lockfiles import format_of
from tools.watching.packages import package_in
from tools.watching.wanted import wanted_in
from tools.web import urls_in

_LONGEST = 2500
_IT = "\ufffc"
"""Stands for the thing in a sentence."""
_THING = (
    rf"(?:(?:the|this|that|my|these) )?(?:(?:rss|atom|github|product|web) )?"
    rf"(?:(?:page|site|website|link|blog|feeds?|repo|repository|package|lock ?file|product|item|subscriptions):? )?"
    r"(?:(?:at|in|of|from) )?"
    rf"{_IT}(?: on github)?"
)
_WATCH = (
    r"(?:(?:start |keep )?(?:watch|monitor|track)(?:ing)?|keep (?:an eye|tabs) on|subscribe(?: me)? to"
    r"|(?:set(?: up)?|add|put) a watch (?:on|for)|follow(?= .{0,20}\bfeed\b))"
)
_ALERT = r"(?:notify|alert|ping|warn) me"
_TELL = rf"(?:{_ALERT}|(?:tell|message|text) me|let me know|give me a shout)"
_WHEN = rf"{_TELL} (?:when(?:ever)?|once|as soon as|the moment|if)"
_KINDS = {
    "cves": r"(?:vulnerabilit(?:y|ies)|cves?|security (?:issues|advisories))",
    "releases": r"(?:releases?|versions?|tags?)",
    "feeds": r"(?:posts?|items?|articles?|entries|episodes?)",
}
_NEW = rf"(?:an? |any |the )?(?:new )?(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _KINDS.items())})"
_REQUESTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:{_WATCH}|{_WHEN}) the (?P<price>price) (?:of|on|at) (?:this \w+:? )?{_THING}(?P<rest>.*)",
        rf"(?:{_WATCH}(?: for)?|{_WHEN} there(?:'s| is| are)|(?:{_ALERT}|let me know) (?:about|of|to)) {_NEW} "
        rf"(?:of|on|in|from|at|for) {_THING}(?P<rest>)",
        rf"{_WHEN} {_NEW} of {_THING} (?:is (?:out|released|published|available)|comes out)(?P<rest>)",
        rf"{_ALERT} (?:about|of|to) (?P<rest>(?:any |price )?changes) (?:to|on|at) {_THING}",
        rf"{_WHEN} (?P<rest>the price \w+(?: (?:below|under) \S+)?) (?:on|at) {_THING}",
        rf"{_WHEN} (?:anything|something) changes (?:on|at) {_THING}(?P<rest>)",
        rf"{_WHEN} (?P<goods>this|the [\w -]{{1,40}}) (?:at|on) {_IT}(?P<rest>.+)",
        rf"{_WHEN} (?P<goods>this(?: \w+)??)(?P<rest> (?:is|comes|drops|goes) [^:]+):? {_IT}",
        rf"(?:{_WATCH}|{_WHEN}) {_THING}(?P<rest>.*)",
        rf"{_WHEN} (?P<rest>[\"“].+[\"”]) (?:appears|shows up) on {_THING}",
        rf"{_WATCH} this (?:page|link|site)(?P<rest>[^:]*):? {_IT}",
        rf"(?:keep an eye on|monitor|track) this:? {_IT}(?P<rest>.*)",
        rf"check {_THING}(?P<again>)(?P<rest>.*)",
        rf"import {_THING}(?P<opml>)(?P<rest>)",
    )
]
_LEAD = re.compile(
    rf"(?:,? ?(?:and |to )?{_WHEN} (?:it|there)\b)?(?:,? ?(?:and |to )?{_WHEN}\b)?"
    r"(?: ?(?:for me|for|until|when|if)\b)?"
    r"(?: ?it\b)?(?:'s| ?(?:is|are|comes|becomes|has|gets|publishes|releases(?= a)|posts|ships)\b)?",
    re.IGNORECASE,
)
_AWAITS = re.compile(r"(?:when(?:ever)?|as soon as) (?!.*(?<!\bis)(?<!\bhas) \w+ed$).+", re.IGNORECASE)
"""What is left of "I want to know when…" without its opening. In the past tense, it is a question."""
_THIS_PAGE = re.compile(r"\b(?:this|that) (?:page|link|site)\b", re.IGNORECASE)
_SAYS = re.compile(r"(?:says|mentions|contains|shows|lists) (.+)", re.IGNORECASE)
_PACE = re.compile(
    r"(?:^|,? )((?:every|each) (?:\S+ ){0,2}?[^\s,]+|(?:once|twice) an? \w+|hourly|daily|weekly)"
    r"(?=$|,? (?:and|for|when|if|until|below|under|above|over|price|in stock)\b[^\"“”]*(?:[\"“].*[\"”])?$)",
    re.IGNORECASE,
)
_STOP = re.compile(
    r"(?:(?:stop|quit) (?:watching|monitoring|tracking)|unwatch"
    r"|(?:cancel|remove|delete|stop|drop)(?= watch #?\d)) (.+)",
    re.IGNORECASE,
)
_A_WATCH = re.compile(r"everything|watch #?\d+|the .{1,80} (?:page|feed|repo|package|releases|price)", re.IGNORECASE)
_LIST = re.compile(
    r"what(?: pages| feeds)? are you (?:watching|monitoring)(?: for me)?|(?:list|show)(?: me)?(?: all)? my watches"
    r"|(?:what|which) watches (?:do i have|are (?:there|set))",
    re.IGNORECASE,
)
_NAMED = re.compile(
    r"(?<!\S)(?:(?:npm|pypi|cargo|go|maven|nuget|rubygems):\S+|\S+ on (?:npm|pypi|nuget|rubygems)\b"
    r"|(?:npm|pypi) package \S+)",
    re.IGNORECASE,
)
_FILE = re.compile(r"[\"“']([^\"”']+)[\"”']|(.+?\.(?:opml|xml|json|lock|ya?ml|txt|sum))(?= |$)", re.IGNORECASE)


def typed_request(text: str) -> dict[str, object]:
    """From what follows `/watch`: the thing, then what to look for, then a pace."""
    text, arguments = _without_pace(text.strip())
    first = next(iter(text.split()), "")
    if package_in(text):
        scope, rest = text, ""
    elif not urls_in(first) and (spoken := heard(f"watch {text}")) and not _FILE.match(text):
        return arguments | spoken
    elif not urls_in(first) and (file := _FILE.match(text)):
        scope, rest = file[1] or file[2], text[file.end() :]
    elif not urls_in(first) and target_of(first) in ("packages", "cves"):
        scope, rest = text, ""
    else:
        scope, rest = first.strip("<>"), text[len(first) :]
    wish = _wish(rest, scope)
    return arguments | {"scope": scope} | ({"look_for": rest.strip()} if wish is None else wish)


def heard(text: str, links: Sequence[str] = ()) -> dict[str, object] | None:
    """`links` are those in the conversation. If there is just one, "this page" is that."""
    if len(text) > _LONGEST or "\n" in text.strip():
        return None
    text = re.sub(r"(?i),? please$", "", " ".join(text.replace("’", "'").split()).rstrip(".!?"))
    if len(links) == 1 and not urls_in(text):
        text = _THIS_PAGE.sub(lambda _: links[0], text, count=1)
    if _LIST.fullmatch(text):
        return {"action": "list"}
    if stop := _STOP.fullmatch(text):
        scope, sentence = _thing_in(stop[1])
        if scope and re.fullmatch(f"(?:the price of )?{_THING}", sentence, re.IGNORECASE):
            return {"action": "remove", "scope": scope}
        return {"action": "remove", "scope": stop[1]} if _A_WATCH.fullmatch(stop[1]) else None
    if _AWAITS.fullmatch(text):
        text = f"let me know {text}"
    if not re.match(f"{_WATCH}|{_TELL}|import |check ", text, re.IGNORECASE):
        return None
    text, arguments = _without_pace(text)
    scope, sentence = _thing_in(text)
    if not scope or not (found := next(filter(None, (each.fullmatch(sentence) for each in _REQUESTS)), None)):
        return None
    parts = found.groupdict()
    if (wish := _wish(parts["rest"], scope)) is None or not _is_meant(sentence, scope, parts):
        return None
    if ("goods" in parts and not wish.get("look_for")) or ("again" in parts and not (arguments and parts["rest"])):
        return None
    if parts.get("price") and not wish.get("look_for"):
        wish["look_for"] = "price"
    if target_of(scope) == "page" and (parts.get("feeds") or re.search(r"(?i)^subscribe|\b(?:feed|rss)\b", sentence)):
        wish["target"] = "feeds"
    return arguments | {"scope": scope} | wish


def _is_meant(sentence: str, scope: str, parts: dict[str, str | None]) -> bool:
    """To be told if it is in stock is a question about now, and to watch AC/DC is about no repository."""
    if "opml" in parts:
        return scope.lower().endswith(".opml")
    if re.match(
        rf"(?i)tell me if (?:.*{_IT}|this(?: \w+)?) (?:is|has|says|mentions|contains|shows|lists) (?!back|(?:a )?new )",
        sentence,
    ):
        return False
    if re.fullmatch(rf"(?i){_WHEN} (?:the price \w+ )?{_THING}(?: is)?|track (?:my|the) package .*", sentence):
        return sentence.lower().startswith("track") and target_of(scope) == "packages"
    if target_of(scope) == "github" and not urls_in(scope):
        about = r"github|\brepo" if scope.isupper() else r"release|version|\btags?\b|github|\brepo"
        return bool(re.search(about, sentence, re.IGNORECASE))
    return not re.match(r"https?://(?:\w+\.)?(?:youtube\.com/watch|youtu\.be/|vimeo\.com/\d)", scope)


def _thing_in(text: str) -> tuple[str, str]:
    """The first thing that can be watched, and the sentence with a mark in its place."""
    if urls := urls_in(text):
        typed = urls[0] if urls[0] in text else urls[0].removeprefix("https://")
        return urls[0], text.replace(f"<{typed}>", typed).replace(typed, _IT, 1)
    if named := _NAMED.search(text):
        return named[0], text.replace(named[0], _IT, 1)
    for word in (word.strip("\"',") for word in text.split()):
        if format_of(word) or word.lower().endswith(".opml") or target_of(word) in ("github", "page"):
            return word, re.sub(rf"[\"']?{re.escape(word)}[\"']?", _IT, text, count=1)
    return "", text


def _without_pace(text: str) -> tuple[str, dict[str, object]]:
    if (found := _PACE.search(text)) and pace_of(found[1]):
        return text[: found.start()] + text[found.end() :], {"every": found[1]}
    return text, {}


def _wish(rest: str, scope: str) -> dict[str, object] | None:
    """What the words after the thing ask for. None if that is not plain."""
    lead = _LEAD.match(rest := rest.strip())
    text = rest[lead.end() if lead else 0 :].strip()
    if new := re.fullmatch(_NEW, text, re.IGNORECASE):
        return {"target": "feeds"} if new["feeds"] and target_of(scope) == "page" else {}
    if says := _SAYS.fullmatch(text):
        return {"look_for": says[1] if says[1][0] in "\"“'" else f"“{says[1]}”"}
    if re.fullmatch(r"(?i)changed|updated", text):
        return {}
    if re.fullmatch(r"(?i)drops|falls|goes down|drops in price|(?:goes )?on sale", text):
        return {"look_for": "price"}
    wanted = wanted_in(text)
    return None if wanted.kind == "words" and text[-1] not in "\"”'" else {"look_for": str(wanted)}
