"""A web page's main text. trafilatura finds it; a page too small or too large for that is read whole."""

import re
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement
from markdown_it import MarkdownIt
from trafilatura import bare_extraction, load_html
from trafilatura.settings import Document

from core.errors import FetchError
from core.evidence import Page
from tools.reading import metadata, structured
from tools.reading.blocks import blocks
from tools.reading.hidden import remove, remove_hidden
from tools.reading.plaintext import MAX_TEXT_CHARS, capped
from tools.reading.tables import fill_spans, padded_cells
from tools.web import TurnedAwayError, host_of

MAX_ELEMENTS = 60_000
MAX_TAG_ATTRIBUTES = 500
MAX_PAGE_ATTRIBUTES = 300_000

# trafilatura's time grows faster than the page does.
_MOST_ELEMENTS_TO_SIFT = 15_000
_MOST_CHARS_TO_SIFT = 1_000_000
_SHORT_PAGE_CHARS = 1000
_NOTICE_CHARS = 400
_CURE = "Open it in a browser and paste the text."

_TAG_START = re.compile(r"<[a-zA-Z]")
_FOOTNOTE = re.compile(r"\s*\[[\w ]{1,20}\]\s*")
_CLOCK_TIME = re.compile(r"\d(?::\d\d| ?[ap]m\b)", re.IGNORECASE)
_FURNITURE = re.compile(
    r"(?:^|\s)(?:comments?|comment-list|cookies?|consent|nav|navbar|navigation|sidebar|breadcrumbs?|share)(?:$|[\s_-])",
    re.IGNORECASE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?|need) javascript|javascript (?:is |must be )(?:required|disabled|enabled|not)"
    r"|\A\W{0,3}(?:loading|please wait|redirecting)\W{0,3}\Z",
    re.IGNORECASE,
)
CHALLENGE = re.compile(
    r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|['’]re) (?:a human|human|not a (?:ro)?bot)"
    r"|are you a (?:robot|human)\?|checking your browser|unusual traffic from your"
    r"|complete the (?:captcha|security check)",
    re.IGNORECASE,
)
_ERROR_TITLE = re.compile(
    r"(?:(?:error )?[45]\d\d\W{0,3})?(?:(?:page )?not found|access denied|forbidden|just a moment|attention required"
    r"|service (?:temporarily )?unavailable|internal server error|bad gateway|404)\W{0,3}(?:$|[|–—-] )",
    re.IGNORECASE,
)
_REFUSAL = re.compile("denied|forbidden|just a moment|attention required", re.IGNORECASE)


class _AttributeCount:
    """A parser target that builds nothing, and tells whether the page keeps within the limits."""

    def __init__(self) -> None:
        self._counts: list[int] = []

    def start(self, _tag: str, attributes: dict[str, str]) -> None:
        self._counts.append(len(attributes))

    def close(self) -> bool:
        return max(self._counts, default=0) <= MAX_TAG_ATTRIBUTES and sum(self._counts) <= MAX_PAGE_ATTRIBUTES


def read_html(source: str, url: str) -> Page:
    host = host_of(url)
    tree = parse(source, host)
    things = structured.things_in(tree.xpath("//script[contains(@type, 'ld+json')]/text()")[:50])
    tags = metadata.meta_tags(tree)
    remove_hidden(tree)
    title, published = metadata.title_of(tree, tags, url), metadata.date_of(tree, tags, things)
    _keep_figures_apart(tree)
    fill_spans(tree)
    page = Page(
        url=url,
        title=title,
        text=capped("\n\n".join(_main_text(tree))),
        structured=structured.render(things),
        published=published,
        image=metadata.image_of(tags, things, url),
    )
    return _unless_a_notice(page, host)


def markdown_blocks(text: str) -> list[str]:
    tree = parse(MarkdownIt("commonmark").enable("table").render(text[:MAX_TEXT_CHARS]), "That site")
    remove_hidden(tree)
    remove(tree, list(tree.iter("script")))
    return list(blocks(tree.find("body")))


def parse(source: str, host: str) -> HtmlElement:
    if cut := next(islice(_TAG_START.finditer(source), MAX_ELEMENTS, None), None):
        source = source[: cut.start()]
    # Building a tree takes time by the square of a tag's attributes, and much memory for each.
    if not etree.HTML(f"<html>{source}".encode(), etree.HTMLParser(target=_AttributeCount(), encoding="utf-8")):
        raise FetchError(f"The page from {host} has too many attributes in its tags for me to read. {_CURE}")
    # trafilatura takes only whole documents. A browser would supply the missing tags too.
    tree = load_html(f"<html>{source}<body></body>")
    if tree is None or tree.find("body") is None:
        raise TurnedAwayError(f"{host} sent a page with no text. {_CURE}")
    return tree


def _keep_figures_apart(tree: HtmlElement) -> None:
    """Left as they are, 10<sup>6</sup> would read 106, a footnote would pass for a source, and times would vanish."""
    raised = list(tree.iter("sup"))
    remove(tree, [sup for sup in raised if _FOOTNOTE.fullmatch(sup.text_content()[:100])])
    for sup in tree.iter("sup"):
        before = sup.getparent().text if (previous := sup.getprevious()) is None else previous.tail
        if (before or "")[-1:].isdigit() and (sup.text or "").lstrip("-−").isdigit():
            sup.text = f"^{sup.text}"
    for time in tree.xpath("//time[ancestor::p or ancestor::li or ancestor::td or ancestor::dd]"):
        time.tag = "span"


def _main_text(tree: HtmlElement) -> list[str]:
    found = _sifted(tree)
    length = sum(map(len, found))
    in_tables = sum(len(table.text_content()) for table in tree.xpath("//table[not(.//table)]"))
    # With no article around it, a table or list comes out of trafilatura as loose cells or as one lump.
    lost_a_table = 2 * in_tables > length and not any(map(_is_table, found))
    if length > _SHORT_PAGE_CHARS and len(found) > 1 and not lost_a_table:
        return found

    whole = list(blocks(_without_furniture(tree.find("body"))))
    whole_length = sum(map(len, whole))
    if (
        not found
        or whole_length <= _SHORT_PAGE_CHARS
        or (len(found) == 1 and whole_length < 1.5 * length)
        or (lost_a_table and 2 * sum(map(len, filter(_is_table, whole))) > whole_length)
    ):
        return whole
    return found


def _sifted(tree: HtmlElement) -> list[str]:
    """What trafilatura takes for the main text. Nothing, for a page that it would spend too long on."""
    elements = tree.xpath("count(//*)") + padded_cells(tree) / 2
    if elements > _MOST_ELEMENTS_TO_SIFT or tree.xpath("string-length(body)") > _MOST_CHARS_TO_SIFT:
        return []
    document = bare_extraction(tree, include_comments=False)
    found = list(blocks(document.body)) if isinstance(document, Document) else []
    while found and found[-1].startswith("# "):  # What these headed was not part of the article.
        found.pop()
    return found


def _is_table(block: str) -> bool:
    return block.startswith("| ")


def _without_furniture(body: HtmlElement) -> HtmlElement:
    etree.strip_elements(body, "script", "title", "nav", "aside", "button", "select", "textarea", with_tail=False)
    named = [
        element
        for element in body.xpath(".//*[@class or @id or @role][not(self::main or self::article)]")
        if _FURNITURE.search(" ".join(element.get(name, "") for name in ("class", "id", "role")))
        and next(element.iter("main", "h1"), None) is None
    ]
    # A small business keeps its opening hours in the footer.
    footers = body.xpath(".//footer[not(ancestor::footer)]")
    remove(body, named + [footer for footer in footers if not _CLOCK_TIME.search(footer.text_content())])
    return body


def _unless_a_notice(page: Page, host: str) -> Page:
    """Some sites answer 200 with an error, a challenge or an empty frame."""
    is_brief = len(page.text) <= _NOTICE_CHARS
    if not page.text or (is_brief and _NEEDS_SCRIPTS.search(page.text)):
        if page.structured:
            return page.model_copy(update={"text": ""})
        raise TurnedAwayError(f"The page from {host} is empty, or shows its text only by running scripts. {_CURE}")
    if is_brief and CHALLENGE.search(page.text):
        raise TurnedAwayError(f"{host} asks for proof that a person is reading. {_CURE}")
    if len(page.text) <= _SHORT_PAGE_CHARS and _ERROR_TITLE.match(page.title):
        kind = TurnedAwayError if _REFUSAL.search(page.title) else FetchError
        raise kind(f"{host} sent an error notice in place of the page. {_CURE}")
    return page
