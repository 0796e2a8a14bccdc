"""Whether the library or a saved note answers a message, and their text as the evidence."""

import re
from collections import defaultdict
from collections.abc import Sequence

from core.evidence import Page, library_address
from core.text import excerpt, fold, terms
from memory.recall import RecalledPassage
from nodes.noted import Noted, from_notes
from nodes.planning.documents import points_at_it, without_gist
from nodes.planning.intent import Intent, follows_up, is_pasted, own_words, refers_back, subject_of
from nodes.planning.lookups import weather_place
from nodes.recollect import own_pages
from nodes.select import QUOTE_CHARS, rank
from nodes.selection.packing import pack
from nodes.selection.splitting import Piece
from nodes.services import Services
from nodes.state import ChatState, Lookup, Passage

_PERSONAL = (Intent.PERSONAL_QUESTION, Intent.OWN_PAST)
_OPENING_PASSAGES = 30
_TOLD = 2
_QUOTED_PLACES = 3
_TAG_TOKENS = 30
_ONLY_THE_START = "That covers only the start of the document, since no more fits the model's window."
_POINTS_AT_LIBRARY = re.compile(
    r"\b(?:in|from|search|check) (?:your|my) (?:library|documents|files)\b"
    r"|\w\.(?:pdf|docx|md|txt|csv|html?|mp[34]|ogg|wav|png|jpe?g)\b"
)
_ASKS_WHAT_IT_SAYS = re.compile(r"\baccording to the (\w+)|\b(?:does|do|did) the (?:\w+ ){0,2}(\w+) say\b")
_A_PAGE = re.compile(r"\bpage \d{1,4}\b")
_TO_SHOW = frozenset(terms("say show read quote"))
_THE_ONE = re.compile(r"(?:what|when|who|where|how \w+)(?:['’]s| is| are| was) the \w+\W*$")
_BOOKMARKS = re.compile(r"\bbookmark\w*|\b(?:link|page|site|article)s? (?:that )?(?:did i save|(?:have )?i saved)")
_HOW_TO = re.compile(r"how (?:do|can|would|should|to)\b")
_FOR_THE_WEB = re.compile(r"\b(?:today|tonight|right now|latest|news|currently|near me|the best)\b")
_IN_GENERAL = re.compile(r"(?i:(?:what|how|why)(?:['’]s| is| does| do) an? )[^A-Z\d]*$")


async def from_library(services: Services, state: ChatState, intent: Intent) -> ChatState | None:
    text = own_words(state["text"])
    if is_pasted(state["text"]) or intent in (Intent.SMALL_TALK, Intent.SUMS, Intent.STATEMENT):
        return None
    if opening := await _opening(services, state, text):
        return await _evidence(services, state, "", _pages(opening))
    if intent is Intent.WRITING or weather_place(text) is not None:
        return None
    topic, found = await _found(services, state, text, personal=intent in _PERSONAL)
    noted = await from_notes(services, state, text, personal=intent in _PERSONAL, worldly=not _is_particular(text))
    if noted.pages:
        # The owner's own word goes before any other agent's.
        told = await own_pages(services, state, text) if intent in _PERSONAL else []
        return await _with_notes(services, state, topic, [*told[:_TOLD], *noted.pages, *_pages(found)], noted)
    if not found:
        return None
    # What they said since may be newer than what is written.
    told = await own_pages(services, state, text) if intent in _PERSONAL and found[0].kind != "bookmarks" else []
    best, *others = _pages(found)
    return await _evidence(services, state, topic, [best, *told[:_TOLD], *others])


async def _found(
    services: Services, state: ChatState, text: str, *, personal: bool
) -> tuple[str, list[RecalledPassage]]:
    """The words that found them, and the passages."""
    situation, asked = state["situation"], fold(text)

    async def look_up(query: str, *, personal: bool, bookmarks: bool = False) -> list[RecalledPassage]:
        return await services.recall.passages(
            query, now=situation.now, personal=personal, private=state.get("mode") == "private", bookmarks=bookmarks
        )

    # A bookmark tells where an answer is, and holds none itself.
    if _BOOKMARKS.search(asked) and not _HOW_TO.match(asked):
        return text, await look_up(_BOOKMARKS.sub("", asked), personal=True, bookmarks=True)
    if follows_up(text) and not personal:
        if not (cited := _cited(state)):
            return text, []
        leans_on_it = refers_back(text) or not subject_of(text)
        found = await look_up(text, personal=True)
        if not found and leans_on_it:
            found = await look_up(text := f"{situation.last_consulted} {text}", personal=True)
        return text, [each for each in found if library_address(each.document_id, each.source) in cited]
    if personal or _POINTS_AT_LIBRARY.search(asked):
        return text, await look_up(text, personal=True)
    if said_by := _ASKS_WHAT_IT_SAYS.search(asked):
        name = set(terms(said_by[1] or said_by[2]))
        if found := [each for each in await look_up(text, personal=True) if name <= set(terms(each.title))]:
            return text, found
    return text, await look_up(text, personal=False) if _is_particular(text) else []


def _is_particular(text: str) -> bool:
    """The question "What is a deposit?" asks the world, and "What is the deposit?" does not."""
    is_particular = (len(subject_of(text)) > 1 and not _IN_GENERAL.match(text)) or _THE_ONE.match(fold(text))
    return bool(is_particular) and not _FOR_THE_WEB.search(fold(text))


async def _opening(services: Services, state: ChatState, text: str) -> list[RecalledPassage]:
    """The start of a document that is to be summed up, or a page of it: the one that is named, or last cited."""
    page = _A_PAGE.search(rest := without_gist(text))
    if not page and rest == fold(text):
        return []
    library, name = services.memory.library, set(terms(_A_PAGE.sub("", rest))) - _TO_SHOW
    held = await library.documents()
    documents = [row for row in held if name and name <= set(terms(row.title))]
    if not documents and (not name if page else points_at_it(text)):
        documents = [row for row in held if library_address(row.id, row.source) in _cited(state)[:1]]
    if not documents:
        return []
    passages = await library.opening(documents[0].id, _OPENING_PASSAGES, page[0] if page else "")
    return [RecalledPassage.of(passage, documents[0], 1) for passage in passages]


def _cited(state: ChatState) -> list[str]:
    return [source.url for source in state["situation"].last_sources if source.kind == "library"]


def _pages(passages: Sequence[RecalledPassage]) -> list[Page]:
    """One for each place, so that a source number stands for a page of the document."""
    places: dict[tuple[int, str], list[RecalledPassage]] = defaultdict(list)
    for passage in passages:
        places[passage.document_id, passage.place].append(passage)
    return [
        Page(
            url=library_address(first.document_id, first.source),
            title=first.citation + " (as the vision model saw it)" * (first.kind == "picture"),
            text="\n\n".join(each.text for each in sorted([first, *rest], key=lambda each: each.id)),
            kind="library",
        )
        for first, *rest in places.values()
    ]


async def _with_notes(services: Services, state: ChatState, topic: str, pages: list[Page], noted: Noted) -> ChatState:
    """A note may share no word with the question that it answers. So the model is told that, and a quote is whole."""
    gathered = await _evidence(services, state, topic, pages)
    stored = dict(zip(gathered["lookups"][0].page_ids, pages, strict=True))
    for place, passage in enumerate(gathered["evidence"]):
        if question := noted.questions.get(stored[passage.page_id].url):
            gathered["evidence"][place] = passage.but(text=f"(Saved as the answer to: {question})\n{passage.text}")
    quotes = [
        Passage(page_id=page_id, position=0, text=excerpt(page.text, terms(topic), QUOTE_CHARS))
        for page_id, page in stored.items()
        if page.kind != "library"
    ]
    gathered["excerpts"] = quotes + [each for each in gathered["excerpts"] if stored[each.page_id].kind == "library"]
    gathered["noted"] = bool(noted.questions)
    return gathered


async def _evidence(services: Services, state: ChatState, topic: str, found: list[Page]) -> ChatState:
    """The pages whole, the best first, as far as they fit. With no topic, they are a document's start."""
    pages = dict(zip(await services.memory.pages.add(found), found, strict=True))
    lookup = Lookup(kind="library", query="", topic=topic[:300], page_ids=list(pages), settled=True)
    whole = [Piece(page_id, 0, 0, page.content, "") for page_id, page in pages.items()]
    tokens = max(state["evidence_tokens"] - _TAG_TOKENS * len(pages), state["evidence_tokens"] // 2)
    evidence = pack(whole, topic, 0, 10 * tokens, tokens)
    close = (await rank(services, lookup, pages, by_meaning=False))[1] if topic else whole[:_QUOTED_PLACES]
    is_partial = not topic and sum(len(each.text) for each in evidence) < sum(len(each.text) for each in whole)
    return {
        "route": "library",
        "lookups": [lookup],
        "evidence": evidence,
        "excerpts": pack(close, topic, 0, QUOTE_CHARS),
        "remarks": [_ONLY_THE_START] * (is_partial and not state["model_problem"]),
    }
