"""Text files (plain, Markdown, CSV, JSON), and the rules that the text of every page keeps to."""

import csv
import json
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from core.errors import FetchError
from core.evidence import Page
from core.text import shorten
from tools.plain import MAX_TITLE_CHARS, one_line, visible
from tools.reading.sheets import read_sheet
from tools.web import host_of

MAX_TEXT_CHARS = 200_000

_LIST_ITEM = re.compile(r"(?:[-*+•◦▪‣●]|(\d{1,3})[.)]) ")
_WRAPPED_WIDTH = 45  # Lines shorter than this were broken on purpose.


def extract_text(text: str, url: str, mime: str) -> Page:
    name = file_name(url)
    body = text_blocks(visible(text[: MAX_TEXT_CHARS * 2]), name, mime)
    if not body.strip():
        raise FetchError(f"{host_of(url)} sent an empty page. Check the address.")
    heading = body.partition("\n")[0][2:] if body.startswith("# ") else ""
    return Page(url=url, title=shorten(heading, MAX_TITLE_CHARS) or name, text=capped(body))


def is_sheet(name: str, mime: str) -> bool:
    return mime in ("text/csv", "text/tab-separated-values") or name.lower().endswith((".csv", ".tsv"))


def text_blocks(text: str, name: str, mime: str) -> str:
    suffix = name.lower().rpartition(".")[2]
    if is_sheet(name, mime):
        return _csv(text)
    if mime == "text/markdown" or suffix in ("md", "markdown"):
        from tools.reading.html import markdown_blocks

        return "\n\n".join(markdown_blocks(text))
    return _json(text) or "\n\n".join(reflowed(text))


def capped(text: str) -> str:
    """At most `MAX_TEXT_CHARS`, ending with a whole line if one ends near there."""
    if len(text) <= MAX_TEXT_CHARS:
        return text
    end = text.rfind("\n", MAX_TEXT_CHARS - 5000, MAX_TEXT_CHARS)
    return text[:end].rstrip() if end > 0 else shorten(text, MAX_TEXT_CHARS)


def file_name(url: str) -> str:
    """A title for a file that has none."""
    name = one_line(unquote(urlsplit(url).path.rpartition("/")[2]))
    return shorten(name, MAX_TITLE_CHARS) if "." in name else host_of(url)


def table(rows: Iterable[Iterable[str]]) -> str:
    cells = ([one_line(cell).replace("|", "/") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells if any(row))


def reflowed(text: str) -> list[str]:
    """Blocks, in which lines that were broken only to fit a page are whole again."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    widths = sorted(len(line) for line in lines if line)
    full = max(widths[len(widths) * 4 // 5] * 0.8, _WRAPPED_WIDTH) if widths else 0
    blocks: list[str] = []
    previous, in_list = "", False
    for line in lines:
        if not line:
            previous = ""
            continue
        if item := _LIST_ITEM.match(line):
            entry = f"{item[1]}. {line[item.end() :]}" if item[1] else f"- {line[item.end() :]}"
            blocks.append(f"{blocks.pop()}\n{entry}" if in_list else entry)
            in_list = True
        elif previous and _runs_on(previous, line, full):
            hyphenated = previous[-1] == "-" and previous[-2:-1].islower() and line[0].islower()
            blocks[-1] = blocks[-1][:-1] + line if hyphenated else f"{blocks[-1]} {line}"
        elif previous and not in_list and len(previous) < full and len(line) < full and previous[-1] not in ".!?":
            blocks[-1] += f"\n{line}"  # An address, opening hours, the rows of a table.
        else:
            blocks.append(line)
            in_list = False
        previous = line
    return blocks


def _runs_on(previous: str, line: str, full: float) -> bool:
    if previous.startswith("|") or line.startswith("|"):
        return False
    return len(previous) >= full or (line[0].islower() and previous[-1] not in ".!?:" and " " in previous)


def _csv(text: str) -> str:
    try:
        captions, names, rows = read_sheet(text)
    except csv.Error:
        return "\n\n".join(reflowed(text))
    return "\n\n".join([*captions, table([names, *(row for _, row in rows)])])


def _json(text: str) -> str:
    """A list of `- path: value` lines, so that each value keeps its names wherever the text is cut."""
    if not text.lstrip().startswith(("{", "[")):
        return ""
    try:
        pending: list[tuple[str, object]] = [("", json.loads(text, parse_float=str, parse_int=str))]
    except (ValueError, RecursionError):
        return ""
    lines = []
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([(f"{path}.{key}".removeprefix(".")[-100:], child) for key, child in children])
        else:
            lines.append(one_line(f"- {path}: {value if isinstance(value, str) else json.dumps(value)}"))
    return "\n".join(lines)
