"""Lays Markdown's blocks out as lines of runs."""

import re

from markdown_it.token import Token

from channels.markup import parser
from channels.markup.inline import phrase
from channels.markup.runs import Look, Run, cleaned, is_blank
from channels.markup.tables import find_table, listed

_LANGUAGE = re.compile(r"[A-Za-z0-9+#.-]{0,20}")
_INDENT = "    "


def lay_out(markdown: str) -> list[Run]:
    page = _Page()
    tokens = parser.blocks(cleaned(markdown))
    for n, token in enumerate(tokens):
        page.add(token, tokens[n - 1])
    return page.runs


class _Page:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._quotes = 0
        self._lists: list[tuple[str, int]] = []
        """For each open list, its first number as written, and how many items it has had."""
        self._bullet = ""
        """Of the item that has no line yet."""
        self._line_ends = 2

    def add(self, token: Token, previous: Token) -> None:
        look = Look(quoted=self._quotes > 0)
        match token.type:
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "bullet_list_open" | "ordered_list_open":
                self._lists.append((str(token.attrs.get("start", 1)), 0))
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
                self._line_ends = 1 if self._lists else 2
            case "list_item_open":
                self._lone_bullet()
                self._open_item(token.info)
            case "list_item_close":
                self._lone_bullet()
            case "inline" if previous.type == "heading_open":
                # Within a list or a quote, a heading is only bold.
                heading = Look(heading=int(previous.tag[1])) if previous.level == 0 else None
                self._line(phrase(token.content, heading or look._replace(emphasis=frozenset({"bold"}))))
            case "inline":
                self._paragraph(token.content, look)
            case "fence" | "code_block":
                self._code(token.content.strip("\n"), token.info.strip(), look)
            case "hr":
                self._line([Run("———", look)])

    def _open_item(self, number: str) -> None:
        first, count = self._lists.pop()
        depth = len(self._lists)
        self._lists.append((first, count + 1))
        if number == first:  # Markdown lets every item have the same number.
            number = str(int(first) + count)
        self._bullet = _INDENT * depth + (f"{number}. " if number else "◦ " if depth else "• ")

    def _lone_bullet(self) -> None:
        if self._bullet:
            self._line([Run("", Look(quoted=self._quotes > 0))])

    def _paragraph(self, markdown: str, look: Look) -> None:
        text, table = find_table(markdown)
        if text:
            self._line(phrase(text, look))
        for line_ends, runs in listed(table, look) if table else ():
            self._line_ends = line_ends
            self._line(runs)

    def _code(self, text: str, info: str, look: Look) -> None:
        if is_blank(text) or not _LANGUAGE.fullmatch(info):
            self._line(phrase(info, look))
            info = ""
        if not is_blank(text):
            self._lone_bullet()
            self._line([Run(text, Look("block", language=info))])

    def _line(self, runs: list[Run]) -> None:
        if not self._bullet and not any(run.text for run in runs):
            return
        quoted = runs[0].look.quoted if runs else self._quotes > 0
        if self.runs:
            self.runs.append(Run("\n" * self._line_ends, Look(quoted=quoted and self.runs[-1].look.quoted)))
        self.runs += [Run(self._bullet, Look("bullet", quoted=quoted)), *runs]
        self._bullet, self._line_ends = "", 1 if self._lists else 2
