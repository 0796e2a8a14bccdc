"""Recognises a plain request for a file. An ordinary request for words stays with the conversation."""

import re
from collections.abc import Mapping

from nodes.state import Situation
from nodes.verbs.produce.arguments import LAST_ANSWER

_FLAGS = re.IGNORECASE | re.DOTALL
_TAIL_CHARS = 400

_SUFFIX = r"\.(?!(?:com|net|io)\b)[a-z]\w{0,4}"
_PATH = rf"""["“'`](?P<quoted>[^"”'`\n]{{1,300}}{_SUFFIX})["”'`]|(?P<bare>[^\s"“'`:@]{{1,300}}{_SUFFIX})"""
_PLACE = rf"(?:as|to|in|into) (?:(?:a |the )?file (?:called |named )?)?(?:{_PATH})"
_END = r"(?:,? (?:please|for me))?[.!?]{0,3}"
_THAT = r"(?:that|this|it|(?:your|the|that|this) (?:last |previous )?(?:answer|reply|message|picture|image|post))"
_MAKE_ME = r"(?:make|create|generate|produce)(?: me| us)?"
_MAKE = rf"{_MAKE_ME} an?"
_ALOUD = r"(?:aloud|out loud)(?: to me| for me)?"

_SAVED = re.compile(
    rf"[,.]? (?:and |then |and then )?(?:save|store|put) (?:it|that|this) (?:{_PLACE}|(?:as|to|in) a file){_END}$",
    _FLAGS,
)
_SAVE_THAT = re.compile(
    rf"(?:save|export|write(?= \w+ (?:in)?to )) {_THAT} (?:{_PLACE}|(?:as|to|in) a file){_END}", _FLAGS
)
_SAVE_THIS = re.compile(rf"save (?:this|the following)(?: text)? (?:{_PLACE}):\s+(?P<words>\S.*)", _FLAGS)
_READ_THAT = re.compile(
    rf"(?:(?:read|say)(?: me)? {_THAT} {_ALOUD}|read {_THAT}(?: back| out)? to me"
    rf"|(?:turn|convert) {_THAT} (?:in)?to (?:audio|speech|an mp3)|{_MAKE} audio version of {_THAT}){_END}",
    _FLAGS,
)
_READ_QUOTED = re.compile(rf"""(?:read|say|speak) ["“]([^"”]+)["”] {_ALOUD}{_END}""", _FLAGS)
_READ_THIS = re.compile(
    rf"(?:read|say|speak)(?: me)?(?: this| the following)?(?: text)? {_ALOUD}(?:,? please)?[:\n]\s*(\S.*)", _FLAGS
)
_PLATFORM = r" (?:my |an? )?(?:iphone|ipad|android|phone|mac|windows|linux|tiktok|instagram|youtube|zoom|canva)\b"
_VIDEO = rf"{_MAKE} (?:(?:short|little|quick|narrated|slide|explainer|\d+[ -]\w+) ){{0,3}}(?:video|slideshow)"
_FILM_THAT = re.compile(rf"{_VIDEO} (?:of|from|out of) {_THAT}{_END}|turn {_THAT} into a video{_END}", _FLAGS)
_FILM = re.compile(rf"{_VIDEO}(?: (?:about|on(?!{_PLATFORM})|explaining)|(?: of| from)?(?: this)?:)\s+(\S.*)", _FLAGS)
_PICTURE = r"(?:picture|image|drawing|illustration|painting|sketch|photo)"
_DRAW = re.compile(
    rf"(?:(?:{_MAKE}|(?:draw|sketch)(?: me| us)? an?) {_PICTURE}(?: of| showing|:)"
    rf"|{_MAKE_ME}(?= an? (?:[\w-]+ ){{1,2}}(?<!disk )(?<!docker )(?<!system ){_PICTURE} of )"
    rf"|(?:draw|paint|sketch) (?:me|us)(?= (?:an?|some|the|two|three) )|(?:draw|sketch)(?= an? ))\s(\S.*)",
    _FLAGS,
)
_NO_PICTURE = re.compile(
    r"(?:\w+ ){1,3}?(?:conclusion|comparison|parallel|distinction|analogy|inference|lesson|contrast|connection|link"
    r"|line(?! drawing| art)|blank|bath|salary|pension|veil|card|breath|crowd|number|name|winner|table|diagram"
    r"|flowchart|chart|graph|timeline|plan|outline)s?\b(?= (?:between|from|for|of|about|to|under|with|at|in|on|and|here"
    r"|or|while|when|over|that)\b|[.,!?]|$)|a picture of "  # "Paint me a picture of" asks for words.
    r"|.{0,200}\b(?:ascii|mermaid|in words|what|how|why|step by step|hard (?:drive|disk)|sd card|docker|401k"
    r"|(?:in|with|using) (?:python|css|html|svg|javascript|latex|matplotlib|photoshop|gimp|word|excel|linux))\b",
    _FLAGS,
)
_ASKS_ABOUT_IT = re.compile(r"[-–—:,.] (?:how|what|which)\b[^.?]*\b(?:i|it)\b[^.?]*\?$", _FLAGS)
_COMPOSE = r"(?:write|draft|compose)"
_BLOG = re.compile(rf"{_COMPOSE}(?: me| us)? an? (?:[\w-]+ ){{0,2}}blog[ -]?(?:post|article) (?:about|on) \S", _FLAGS)
_WRITE = re.compile(rf"{_COMPOSE} (?!(?:down|in|to|that|this|it)\b)\S", _FLAGS)


def heard(text: str, situation: Situation) -> Mapping[str, object] | None:
    text = re.sub(r"(?i)^please,? ", "", text)
    if situation.carriers and re.search(r"(?i)^.{0,20}\bthis\b(?!.{0,320}:)", text):
        return None  # "This" may be the file at hand.
    if found := _SAVE_THAT.fullmatch(text):
        return {"kind": "text", **LAST_ANSWER, **_output(found)}
    if found := _SAVE_THIS.fullmatch(text):
        return {"kind": "text", "prompt": found["words"], "options": {"verbatim": "prompt"}, **_output(found)}
    saved = _SAVED.search(text, max(len(text) - _TAIL_CHARS, 0))
    wish = _wish(text[: saved.start()] if saved else text, is_saved=bool(saved))
    return wish and {**wish, **(_output(saved) if saved else {})}


def _wish(text: str, *, is_saved: bool) -> Mapping[str, object] | None:
    if _READ_THAT.fullmatch(text):
        return {"kind": "audio", **LAST_ANSWER}
    if _FILM_THAT.fullmatch(text):
        return {"kind": "video", **LAST_ANSWER}
    if found := _READ_THIS.fullmatch(text) or _READ_QUOTED.fullmatch(text):
        return {"kind": "audio", "prompt": found[1]}
    if _ASKS_ABOUT_IT.search(text[-_TAIL_CHARS:]):
        return None
    if found := _FILM.fullmatch(text):
        return {"kind": "video", "prompt": _bare(found[1])}
    if (found := _DRAW.fullmatch(text)) and not _NO_PICTURE.match(found[1]):
        return {"kind": "image", "prompt": _bare(found[1])}
    if _BLOG.match(text):
        return {"kind": "blog-post", "prompt": text}
    return {"kind": "text", "prompt": text} if is_saved and _WRITE.match(text) else None


def _output(found: re.Match[str]) -> dict[str, str]:
    return {"output_path": path} if (path := found["quoted"] or found["bare"]) else {}


def _bare(subject: str) -> str:
    return subject.rstrip(".!? ").removesuffix(" please").rstrip(",")
