"""Penny's Markdown as a tree of allowed elements, so that a page never parses anything."""

import re
from collections.abc import Iterator
from typing import Literal

from markdown_it.token import Token
from pydantic import BaseModel

from channels.markup import parser
from channels.markup.runs import cleaned
from channels.markup.tables import find_table
from core.markup import uncited
from core.text import sentences

Tag = Literal[
    "p", "h3", "ul", "ol", "li", "blockquote", "pre", "hr", "table", "tr", "th", "td", "aside",
    "strong", "em", "s", "code", "br", "a", "cite", "unconfirmed",
]  # fmt: skip


class Element(BaseModel):
    tag: Tag
    children: list["Element | str"] = []
    value: str | int | None = None
    """A link's web address, a citation's source number, or a list's first number."""


Node = Element | str

_CONTAINERS: dict[str, Tag] = {"ul": "ul", "ol": "ol", "li": "li", "blockquote": "blockquote"}
_SPACED = {*_CONTAINERS, "table", "tr"}
_STYLES: dict[str, Tag] = {"strong": "strong", "em": "em", "s": "s"}
_CITATION = re.compile(r" ?\[(\d{1,2})\]")
_UNCONFIRMED = ["(unconfirmed)"]


def prose(markdown: str) -> list[Node]:
    """A string in the tree is text, whatever it looks like."""
    root = Element(tag="p")
    opened = [root]
    tokens = parser.blocks(cleaned(markdown))
    for n, token in enumerate(tokens):
        around = opened[-1].children
        if token.tag in _CONTAINERS and token.nesting > 0:
            opened.append(Element(tag=_CONTAINERS[token.tag], value=token.attrs.get("start")))
            around.append(opened[-1])
        elif token.tag in _CONTAINERS:
            opened.pop()
        elif token.type == "inline" and tokens[n - 1].type == "heading_open":
            around.append(Element(tag="h3", children=_phrase(token.content)))
        elif token.type == "inline":
            around.extend(_paragraph(token.content))
        elif token.type in ("fence", "code_block"):
            around.append(Element(tag="pre", children=[token.content.strip("\n")]))
        elif token.type == "hr":
            around.append(Element(tag="hr"))
    return root.children


def gist(markdown: str) -> str:
    """Its words alone, on one line."""
    return " ".join(uncited(" ".join(map(plain, prose(markdown)))).split())


def plain(node: Node) -> str:
    """The words that it shows."""
    if isinstance(node, str):
        return node
    return "\n" if node.tag == "br" else (" " * (node.tag in _SPACED)).join(map(plain, node.children))


def _paragraph(markdown: str) -> Iterator[Element]:
    text, table = find_table(markdown)
    match nodes := _phrase(text):
        case [Element(tag="em", children=remark)] if text.startswith("_"):
            yield Element(tag="aside", children=remark)
        case [_, *_]:
            yield Element(tag="p", children=nodes)
    if table:
        yield Element(tag="table", children=[_row(cells, "td" if n else "th") for n, cells in enumerate(table)])


def _row(cells: list[str], tag: Tag) -> Element:
    return Element(tag="tr", children=[Element(tag=tag, children=_phrase(cell)) for cell in cells])


def _phrase(markdown: str) -> list[Node]:
    opened = [Element(tag="p")]
    for token in parser.inline(markdown):
        if token.nesting > 0:
            opened.append(Element(tag=_STYLES.get(token.tag, "a"), value=token.attrs.get("href")))
        elif token.nesting < 0:
            _close(opened.pop(), opened)
        else:
            opened[-1].children.extend(_leaves(token, in_link=any(each.tag == "a" for each in opened)))
    return opened[0].children


def _close(element: Element, opened: list[Element]) -> None:
    """A style inside itself is dropped, which keeps the tree shallow."""
    around = opened[-1].children
    if element.tag == "em" and element.children == _UNCONFIRMED:
        _doubt_last_sentence(around)
    elif any(each.tag == element.tag for each in opened) or str(element.value).startswith("penny:"):
        around.extend(element.children)
    else:
        around.append(element)


def _leaves(token: Token, *, in_link: bool) -> Iterator[Node]:
    text = cleaned(token.content)
    if token.tag == "br":
        yield Element(tag="br")
    elif token.tag == "code":
        yield Element(tag="code", children=[text])
    elif token.type == "image" and not in_link:  # Loading it would tell its host that the message was read.
        yield _link(str(token.attrs["src"]), text or "Image")
    elif token.type == "text" and not in_link:
        yield from filter(None, _linked(text))
    else:
        yield text


def _link(url: str, label: str) -> Node:
    address = parser.web_address(url)
    return Element(tag="a", children=[label], value=address) if address else label


def _linked(text: str) -> Iterator[Node]:
    done = 0
    for start, end in parser.addresses(text):
        yield from _cited(text[done:start])
        yield _link(text[start:end], text[start:end])
        done = end
    yield from _cited(text[done:])


def _cited(text: str) -> Iterator[Node]:
    done = 0
    for citation in _CITATION.finditer(text):
        yield text[done : citation.start()]
        yield Element(tag="cite", children=[citation[0]], value=int(citation[1]))
        done = citation.end()
    yield text[done:]


def _doubt_last_sentence(nodes: list[Node]) -> None:
    """The claim check puts its mark after a sentence. Here the sentence is gathered into one element."""
    since: list[Node] = []
    while nodes and not (isinstance(last := nodes[-1], Element) and last.tag in ("br", "unconfirmed")):
        since.append(nodes.pop())
    since.reverse()
    text = "".join(map(plain, since))
    before = text.rfind((sentences(text) or [""])[-1])
    doubted = Element(tag="unconfirmed")
    for node in since:
        length = len(plain(node))
        if length <= before:
            nodes.append(node)
        elif before > 0 and isinstance(node, str):
            nodes.append(node[:before])
            doubted.children.append(node[before:])
        else:
            doubted.children.append(node)
        before -= length
    nodes.append(doubted)
