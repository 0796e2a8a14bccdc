"""What a page says about itself: its title, date and preview image."""

import re
from datetime import date
from urllib.parse import urljoin

from lxml.html import HtmlElement

from tools.plain import MAX_TITLE_CHARS, iso_date, one_line, plain_line
from tools.reading.structured import Thing, kinds
from tools.web import host_of, is_web_url

# Left out: `last-modified` and `revised`, which many sites set to the moment of serving.
_DATE_NAMES = re.compile(
    r"(?:(?:article|og|dc|dcterms|citation|sailthru|parsely)[:._-]){0,2}"
    r"(?:date|pub-?date|publish[_-]?date|publication_date|issued|(?:published|modified|updated)(?:_time)?"
    r"|date[._]?(?:published|modified|issued))"
)
_DATED_KINDS = re.compile(r"Article|Posting|^Report$|^Recipe$|Page$")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_WRITTEN_DATE = re.compile(rf"\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}),? (\d{{4}})\b", re.IGNORECASE)
_BYLINE = re.compile(
    r"(?:by [^|·•]{1,60}?[ |·•,—–-]{1,4})?(?:(?:last|first) )?(?:published|posted|updated|modified)(?: on)?:? "
    r"(?:[a-z]{3,9}day,? )?",
    re.IGNORECASE,
)
_SENTENCE_GOES_ON = re.compile(r"\d{4},? (?!at |by )[a-z]{1,20} [a-z]")
_BYLINE_CLASS = re.compile(r"byline|publish|posted|updated|(?:entry|post|article)[-_]{0,2}(?:date|meta|time)", re.I)
_ELSEWHERE_CLASS = re.compile(r"(?:^|\s)(?:comment|related|sidebar|widget|teaser)", re.IGNORECASE)
_LONGEST_BYLINE = 120


def meta_tags(tree: HtmlElement) -> dict[str, str]:
    """By name, the first of each."""
    tags: dict[str, str] = {}
    for tag in tree.iter("meta"):
        # In the body, an itemprop may describe a comment or another article.
        in_head = tag.getparent().tag == "head"
        name = tag.get("property") or tag.get("name") or (tag.get("itemprop") if in_head else None)
        if name and (content := tag.get("content", "").strip()):
            tags.setdefault(name.lower(), content)
    return tags


def title_of(tree: HtmlElement, tags: dict[str, str], url: str) -> str:
    candidates = (tags.get("og:title"), tree.findtext(".//title"), tree.xpath("string(.//h1)"))
    return next(filter(None, (plain_line(title, MAX_TITLE_CHARS) for title in candidates)), host_of(url))


def image_of(tags: dict[str, str], things: list[Thing], url: str) -> str | None:
    named = [tags.get(name) for name in ("og:image", "og:image:url", "twitter:image", "twitter:image:src")]
    for image in (*named, *(thing.get("image") for thing in things)):
        if isinstance(image, list) and image:
            image = image[0]
        if isinstance(image, dict):
            image = image.get("url")
        try:
            if isinstance(image, str) and image and is_web_url(address := urljoin(url, image.replace(" ", "%20"))):
                return address
        except ValueError:
            continue
    return None


def date_of(tree: HtmlElement, tags: dict[str, str], things: list[Thing]) -> date | None:
    """The day on which the page last changed, if it says. No date is better than a wrong one, which could get good
    evidence dropped as stale, so dates in its prose, footer and address are not used."""
    stated: list[object] = [value for name, value in tags.items() if _DATE_NAMES.fullmatch(name)]
    for thing in things:
        if any(_DATED_KINDS.search(kind) for kind in kinds(thing)):
            stated += (thing.get("datePublished"), thing.get("dateModified"))
    return max(filter(None, map(_date, stated)), default=None) or _byline_date(tree)


def _byline_date(tree: HtmlElement) -> date | None:
    days = []
    for element in tree.xpath("body//*[self::time or self::p or self::span or self::div or self::small][not(p|div)]")[
        :3000
    ]:
        if len(element) > 10 or len(text := element.text_content()) > 4 * _LONGEST_BYLINE:
            continue
        text = one_line(text)
        opening = _BYLINE.match(text) if len(text) <= _LONGEST_BYLINE else None
        if opening and not _SENTENCE_GOES_ON.search(text):
            day = _date(text[opening.end() :], at_start=True)
        elif len(text) <= _LONGEST_BYLINE and _is_marked_as_byline(element):
            day = _date(element.get("datetime") or element.get("content") or text)
        else:
            continue
        if day and not any(map(_is_about_something_else, element.iterancestors())):
            days.append(day)
    # More than "published" and "updated" means a list of other articles.
    return max(days) if 0 < len(set(days)) <= 2 else None


def _is_marked_as_byline(element: HtmlElement) -> bool:
    if element.get("itemprop") in ("datePublished", "dateModified") or element.get("pubdate") is not None:
        return True
    marked = (element, element.getparent()) if element.tag == "time" else (element,)
    return any(_BYLINE_CLASS.search(part.get("class", "")) for part in marked)


def _is_about_something_else(element: HtmlElement) -> bool:
    if element.tag in ("aside", "nav", "blockquote") or (
        element.tag == "footer" and element.getparent().tag != "article"
    ):
        return True
    return element.tag != "body" and bool(_ELSEWHERE_CLASS.search(element.get("class", "")))


def _date(value: object, *, at_start: bool = False) -> date | None:
    if not isinstance(value, str):
        return None
    if day := iso_date(value):
        return day
    if not (match := (_WRITTEN_DATE.match if at_start else _WRITTEN_DATE.search)(value[:_LONGEST_BYLINE])):
        return None
    month = _MONTHS.index((match[2] or match[3]).casefold()) + 1
    return iso_date(f"{match[5]}-{month:02}-{int(match[1] or match[4]):02}")
