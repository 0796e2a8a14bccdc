"""Each chat service's own reading of its markup. They raise `ValueError`, in the service's words, where it refuses.

`read_NAME` gives the text as the service shows it, with a link's hidden address after its label. `show_NAME` adds what
the service made of each marked stretch. Discord publishes no grammar, so its rules here are those known of its apps.
"""

import re
from dataclasses import dataclass, field


@dataclass
class Shown:
    text: str = ""
    marks: list[tuple[str, str]] = field(default_factory=list)
    """Such as `("bold", "comet")`, `("link", address)` or `("mention", "@everyone")`."""

    def marked(self, kind):
        return [text for mark, text in self.marks if mark == kind]


def read_signal(markup):
    return show_signal(markup).text


def read_discord(markup):
    return show_discord(markup).text


def read_telegram(markup):
    return show_telegram(markup).text


_SIGNAL_STYLES = {"**": "bold", "*": "italic", "~": "strike", "||": "spoiler", "`": "code"}
_SIGNAL_TOKEN = re.compile(r"\\(\*\*?|\|\|?|[~`])|(\*\*?|\|\||[~`])|([^\\*|~`]+|.)", re.DOTALL)


def show_signal(markup):
    """A marker never shows, paired or not, in an address or in code. It pairs only with the last one still open."""
    shown, opened = Shown(), []
    for escaped, marker, plain in _SIGNAL_TOKEN.findall(markup):
        shown.text += escaped + plain
        if marker and opened and opened[-1][0] == marker:
            shown.marks.append((_SIGNAL_STYLES[marker], shown.text[opened.pop()[1] :]))
        elif marker:
            opened.append((marker, len(shown.text)))
    shown.marks += [("unpaired", marker) for marker, _ in opened]
    return shown


_DISCORD_RULES = {
    "escape": r"\\([^0-9A-Za-z\s])",
    "pre": r"```(?:[\w+.#-]+\n)?\n*([^\n].*?)\n*```",
    "code": r"(?P<ticks>`+)(.*?[^`])(?P=ticks)(?!`)",
    "quote": r"(?<![^\n]) *(?:>>> (.*)|> ([^\n]*))",
    "heading": r"(?<![^\n]) *(?:#{1,3}|-#) +([^\n]+?)#* *(?![^\n])",
    "bullet": r"(?<![^\n]) *[*-] +([^\n]+)",
    "mention": r"(<(?:@[!&]?|#|/[^<>:\n]+:|a?:\w+:)\d+>|<id:\w+>|@everyone|@here)",
    "timestamp": r"(<t:-?\d+(?::\w)?>)",
    "masked": r"\[((?:\[[^\[\]]*\]|[^\[\]])+)\]\(\s*(?:<(https?://[^\s>]+)>|(https?://[^\s)]+))\s*\)",
    "link": r"<(https?://[^\s>]+)>|(https?://[^\s<]+[^\s<.,:;\"')\]])",
    "bold": r"\*\*((?:\\.|[^\\])+?)\*\*(?!\*)",
    "underline": r"__((?:\\.|[^\\])+?)__(?!_)",
    "italic": r"\*(?=\S)((?:\*\*|\\.|[^*\\])+?)(?<!\s)\*(?!\*)|(?<![A-Za-z0-9])_((?:__|\\.|[^\\_])+?)_(?!\w)",
    "strike": r"~~((?:\\.|[^\\])+?)~~",
    "spoiler": r"\|\|(.+?)\|\|",
}
_DISCORD_TOKEN = re.compile(
    "|".join(f"(?P<{kind}>{rule})" for kind, rule in _DISCORD_RULES.items()), re.DOTALL | re.ASCII
)


def show_discord(markup):
    """A backslash stays as typed in code, in an address and in a link's label."""
    if len(markup.encode("utf-16-le")) > 2 * 2000:
        raise ValueError("Invalid Form Body: Must be 2000 or fewer in length.")
    if not markup.strip():
        raise ValueError("Cannot send an empty message")
    marks = []

    def read(match):
        kind = match.lastgroup
        *label, inner = (group for group in match.groups() if group is not None)
        if kind == "masked":
            marks.extend([("masked", label[-1]), ("link", inner)])
            return f"{label[-1]} {inner}"
        if kind == "code":
            inner = re.sub(r"^ (?= *`)|(?<=`) $", "", inner)
        elif kind not in ("escape", "pre", "mention", "timestamp", "link"):
            inner = _DISCORD_TOKEN.sub(read, inner)
        if kind != "escape":
            marks.append((kind, inner))
        return f"• {inner}" if kind == "bullet" else inner

    return Shown(_DISCORD_TOKEN.sub(read, markup.strip()), marks)


_TELEGRAM_TAGS = {
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "u": "underline",
    "ins": "underline",
    "s": "strike",
    "strike": "strike",
    "del": "strike",
    "a": "masked",
    "code": "code",
    "pre": "pre",
    "blockquote": "quote",
    "tg-spoiler": "spoiler",
    "span": "spoiler",
    "tg-emoji": "emoji",
    "tg-time": "timestamp",
}
_TELEGRAM_TOKEN = re.compile(r"<(/?)([^\s>]*)([^>]*)(>?)|([^<]+)")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}


def show_telegram(markup):
    if len(markup.encode()) > 32768:
        raise ValueError("Bad Request: message is too long")
    shown, opened, length = Shown(), [], 0
    for match in _TELEGRAM_TOKEN.finditer(markup):
        closing, tag, attributes, end, plain = match.groups()
        if plain:
            shown.text += _decoded(plain)
            length += len(_decoded(plain))
        elif not end:
            raise _unparsed(f"Unclosed {'end' if closing else 'start'} tag", match)
        elif not closing:
            if tag.lower() not in _TELEGRAM_TAGS or (tag.lower() == "span" and "tg-spoiler" not in attributes):
                raise _unparsed(f'Unsupported start tag "{tag}"', match)
            opened.append((tag.lower(), attributes, len(shown.text)))
        elif not opened or opened[-1][0] != tag.lower():
            raise _unparsed("Unmatched end tag" if opened else "Unexpected end tag", match)
        else:
            tag, attributes, start = opened.pop()
            shown.marks.append((_TELEGRAM_TAGS[tag], shown.text[start:]))
            if tag == "a" and (href := re.search(r'href="([^"]*)"', attributes)):
                address = _decoded(href[1])
                shown.marks.append(("link", address))
                shown.text += "" if shown.text[start:] == address else f" {address}"
    if opened:
        raise ValueError(
            f"Bad Request: can't parse entities: Can't find end tag corresponding to start tag \"{opened[-1][0]}\""
        )
    if not shown.text.strip():
        raise ValueError("Bad Request: message text is empty")
    if length > 4096:
        raise ValueError("Bad Request: message is too long")
    return shown


def _decoded(text):
    """Telegram knows four names, and numbers. Any other ampersand stays."""
    return re.sub(
        r"&(?:(lt|gt|amp|quot)|#(\d{1,6})|#x([\da-fA-F]{1,5}));",
        lambda match: _ENTITIES.get(match[1]) or chr(int(match[2]) if match[2] else int(match[3], 16)),
        text,
    )


def _unparsed(fault, match):
    offset = len(match.string[: match.start()].encode())
    return ValueError(f"Bad Request: can't parse entities: {fault} at byte offset {offset}")
