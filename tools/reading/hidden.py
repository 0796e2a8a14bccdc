"""Removes what a person looking at the page would not see, since that is where instructions for a model get put.

Without a browser this cannot be complete: linked style sheets and scripts are never loaded.
"""

import re
from collections.abc import Iterable

from lxml import etree
from lxml.html import HtmlElement

_NEVER_SHOWN = ("script", "style", "template", "noscript", "iframe", "object", "svg", "datalist", "noembed", "noframes")
_ZERO = re.compile(r"(?:0+\.?0*|0?\.0\d*|[01]px)[a-z%]{0,4}")
_FAR_OFF = re.compile(r"-(?:\d{4,}|9\d\d)(?:\.\d+)?[a-z]*|-\d{3}r?em")
_COLLAPSED = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|scale[xy]?\(0\)")
_CLEAR = re.compile(r"transparent|(?:rgb|hsl)a\([^()]{0,40}, ?0\)")
_COLOURS = {"white": "#ffffff", "#fff": "#ffffff", "black": "#000000", "#000": "#000000"}
_SIMPLE_SELECTOR = re.compile(r"[a-z]{0,10}([.#][\w-]{1,100})")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_MAX_CSS_CHARS = 200_000
_DOOMED = "penny-removed"


def remove_hidden(tree: HtmlElement) -> None:
    selectors = _hiding_selectors(tree)
    remove(tree, [element for element in tree.iter(*_NEVER_SHOWN) if not _is_json_ld(element)])
    marked = tree.xpath(f"body//*[@hidden or @style or self::dialog{' or @class or @id' if selectors else ''}]")
    remove(tree, [element for element in marked if _is_hidden(element, selectors)])


def remove(tree: HtmlElement, elements: Iterable[HtmlElement]) -> None:
    """All in one pass: dropping them one by one would copy the text between them again and again."""
    for element in elements:
        element.tag = _DOOMED
    etree.strip_elements(tree, _DOOMED, with_tail=False)


def _is_json_ld(element: HtmlElement) -> bool:
    return bool(element.get("type") == "application/ld+json")


def _is_hidden(element: HtmlElement, selectors: set[str]) -> bool:
    identity = element.get("id", "")
    # React streams a page's real content in hidden elements with such ids, and then moves it into place.
    if element.get("hidden") not in (None, "until-found") and not identity.startswith("S:"):
        return True
    if element.tag == "dialog" and element.get("open") is None:
        return True
    if (style := element.get("style")) and _hides(_declarations(style), has_children=len(element) > 0):
        return True
    return f"#{identity}" in selectors or not selectors.isdisjoint(element.get("class", "").split())


def _declarations(style: str) -> dict[str, str]:
    pairs = (part.partition(":") for part in _CSS_COMMENT.sub("", style).lower().split(";"))
    return {name.strip(): value.partition("!")[0].strip()[:60] for name, _, value in pairs}


def _hides(style: dict[str, str], *, has_children: bool) -> bool:
    def any_is(pattern: re.Pattern[str], *names: str) -> bool:
        return any(name in style and pattern.fullmatch(style[name]) for name in names)

    colour, ground = style.get("color"), style.get("background-color") or style.get("background")
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or any_is(_ZERO, "opacity")
        or any_is(_FAR_OFF, "left", "right", "top", "text-indent", "margin-left", "margin-top")
        or any_is(_COLLAPSED, "clip", "clip-path", "transform")
        or (style.get("overflow") == "hidden" and any_is(_ZERO, "height", "max-height", "width", "max-width"))
        or bool(colour and ground and _COLOURS.get(colour, colour) == _COLOURS.get(ground, ground) != "inherit")
        # Layouts set these on a container, and undo them on its children.
        or (not has_children and (any_is(_ZERO, "font-size") or any_is(_CLEAR, "color")))
    )


def _hiding_selectors(tree: HtmlElement) -> set[str]:
    """Class names and `#id`s that the page's own styles hide, and that no other rule might show again."""
    sheets = (sheet.text or "" for sheet in tree.xpath("//style[not(ancestor::noscript)]") if _is_for_screens(sheet))
    css = _CSS_COMMENT.sub("", "\n".join(sheets)[:_MAX_CSS_CHARS])
    hiding: set[str] = set()
    showing: set[str] = set()
    depth = 0
    for rule in css.split("}"):
        *heads, body = rule.split("{")
        depth = max(depth + len(heads), 1)
        if heads and re.search("display|visibility|opacity|left|indent|clip|font-size: ?0", body):
            style = _declarations(body)
            # Content that fades in starts with no opacity.
            if _hides(style | {"opacity": "1"}, has_children=False):
                matches = (_SIMPLE_SELECTOR.fullmatch(part.strip()) for part in heads[-1].split(","))
                hiding.update(match[1].removeprefix(".") for match in matches if match and depth == 1)
            elif "display" in style or "visibility" in style:
                showing.update(re.findall(r"#[\w-]+|(?<=\.)[\w-]+", heads[-1]))
        depth -= 1
    return hiding - showing


def _is_for_screens(sheet: HtmlElement) -> bool:
    return sheet.get("media", "all") in ("all", "screen", "")
