"""The words of a paragraph, as runs."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from markdown_it.token import Token

from channels.markup import parser
from channels.markup.runs import Emphasis, Look, Run, cleaned, merged

_EMPHASIS: dict[str, Emphasis] = {"strong": "bold", "em": "italic", "s": "strike"}
_SYNTAX = re.compile(r"[\\`*_~\[<&\n]")


def phrase(markdown: str, look: Look) -> list[Run]:
    """A link's address is written out after its label, so that the label cannot hide where it leads."""
    runs = merged(_runs(markdown, look)) if _SYNTAX.search(markdown) else [Run(markdown, look)]
    return [piece for run in runs for piece in _linked(run)]


def address(url: str, around: Look) -> Run:
    return Run(url, Look("address", quoted=around.quoted, heading=around.heading, link=url))


def _runs(markdown: str, base: Look) -> list[Run]:
    runs: list[Run] = []
    look, depths = base, Counter(base.emphasis)
    code = base._replace(kind="code", emphasis=frozenset())
    links: list[tuple[Token, int]] = []
    for token in parser.inline(markdown):
        if token.tag in _EMPHASIS:
            depths[_EMPHASIS[token.tag]] += token.nesting
            look = _emphasised(base, *filter(depths.get, depths))
        elif token.type == "link_open":
            links.append((token, len(runs)))
        elif token.type == "link_close":
            link, label_start = links.pop()
            label = [] if link.markup == "autolink" else runs[label_start:]
            runs[label_start:] = _spelled_out(label, str(link.attrs["href"]), link.attrs.get("title"), look)
        elif token.type == "image":
            label = [Run(" ".join(token.content.split()), look)]
            runs += _spelled_out(label, str(token.attrs["src"]), token.attrs.get("title"), look)
        else:
            text = "\n" if token.tag == "br" else cleaned(token.content)
            runs.append(Run(text.replace("\n", " ") if base.heading else text, code if token.tag == "code" else look))
    return runs


@lru_cache
def _emphasised(look: Look, *emphasis: Emphasis) -> Look:
    return look._replace(emphasis=frozenset(emphasis))


def _spelled_out(label: list[Run], url: str, title: object, look: Look) -> list[Run]:
    said = "".join(run.text for run in label).strip()
    note = [Run(" " + " ".join(cleaned(str(title)).split()), look)] if title else []
    if url.startswith("penny:"):
        return [*(label or [Run(url, look)]), *note]
    if not said or url in (said, parser.web_address(said)):
        return [address(url, look), *note]
    plain = look._replace(emphasis=frozenset())
    return [*label, Run(" (", plain), address(url, look), Run(")", plain), *note]


def _linked(run: Run) -> Iterator[Run]:
    done = 0
    if run.look.kind == "text" and "://" in run.text:
        for start, end in parser.addresses(run.text):
            yield Run(run.text[done:start], run.look)
            yield address(run.text[start:end], run.look)
            done = end
    yield Run(run.text[done:], run.look)
