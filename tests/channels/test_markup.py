import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels.markup import render
from core.markup import escape, verbatim
from core.messages import Answer, Source
from tests.standins.markup import show_discord, show_signal, show_telegram

SHOW = {"signal": show_signal, "discord": show_discord, "telegram": show_telegram}
GAP = "\u200b"
everywhere = pytest.mark.parametrize("service", SHOW)

SYNTAX = [
    *"*_~`|\\<>[]()#-+=&!:@\"'./ \t\n",
    *["**", "***", "__", "~~", "||", "``", "```", "\n```\n", "\n\n", "\r\n", "    ", "\n> ", "\n>>> ", "\n- ", "\n1. "],
    *[
        "\n  - ",
        "\n# ",
        "\n-# ",
        "\n|-|-|\n",
        "\n---\n",
        "](",
        "![",
        "<b>",
        "</b>",
        "<br>",
        "&amp;",
        "&#10;",
        "&#x202e;",
    ],
    *["@everyone", "@ada", "<@1>", "<t:1:R>", "<#1>", "http://", "[1]", "[1]: ", "😀", "é", "語。", "\u202e", "\x1b"],
]
MARKED = ["{}", "**{}**", "*{}*", "~~{}~~", "`{}`", "[{}](https://label.example/{})", " https://bare.example/~{}/a_b "]
KEPT = re.compile(r"https://label\.example/ж\d+я|https://bare\.example/~ж\d+я/a_b|ж\d+я")


def shown(text, service, sources=()):
    parts = render(Answer(text=text, sources=list(sources)), service)
    assert parts and all(part.strip() for part in parts)
    assert service != "signal" or all(len(part.encode()) <= 2000 for part in parts)
    return [SHOW[service](part) for part in parts]


def texts(text, service):
    return [part.text for part in shown(text, service)]


def assert_harmless(parts):
    for part in parts:
        assert not {"mention", "spoiler", "timestamp", "underline", "unpaired"} & {kind for kind, _ in part.marks}
        assert all(label in part.marked("link") for label in part.marked("masked"))
        assert all(re.match("(?i)https?://", link) for link in part.marked("link"))
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", part.text)


def in_order(wanted, text):
    position = 0
    for piece in wanted:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return True


@settings(max_examples=80)
@given(st.lists(st.sampled_from(SYNTAX) | st.sampled_from(MARKED), max_size=40), st.sampled_from([1, 1, 1, 5, 40]))
def test_any_jumble_of_syntax_is_valid_and_keeps_every_word_and_link(pieces, times):
    text = "".join(piece.replace("{}", f"ж{n}я") for n, piece in enumerate(pieces * times))
    wanted, readings = KEPT.findall(text), set()
    for service in SHOW:
        parts = shown(text, service)
        assert_harmless(parts)
        whole = "".join(part.text for part in parts).replace("%D0%B6", "ж").replace("%D1%8F", "я")
        # A table moves each column's name to its cells.
        assert all(word in whole for word in wanted) if "|-|" in text else in_order(wanted, whole)
        readings.add(re.sub(f"[\\s{GAP}│•◦-]", "", whole))
    assert len(readings) == 1, "A marker shows on one service, or a character was taken for one."


@settings(max_examples=60)
@given(st.text(), st.sampled_from([1, 1, 300]))
def test_any_text_is_valid_and_keeps_every_letter(text, times):
    text = f"So {text}" * times
    for service in SHOW:
        parts = shown(text, service)
        assert_harmless(parts)
        assert in_order(filter(str.isalpha, re.sub(r"&#?\w+;", "", text)), "".join(part.text for part in parts))


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*(piece for piece in SYNTAX if piece.isprintable()), "a", "[a](https://a.b)"])))
def test_the_webs_words_and_code_show_as_they_are(pieces):
    text = f"So {''.join(pieces)}".strip()
    for service in SHOW:
        [words] = shown(escape(text), service)
        [code] = shown(verbatim(f"{text}\n\n\t{text}"), service)
        assert words.text.replace(GAP, "") == text
        assert {kind for kind, _ in words.marks} <= {"link", "masked", "code"}
        assert_harmless([words])
        assert code.text.replace(GAP, "") == f"{text}\n\n\t{text}"
        assert len(code.marks) == 1


REPLY = """## Comets

**Halley** is *due* in ~~2060~~ `2061` [1].

- near
  1. Encke
  1. Tuttle

> Look up.

```sh
ls ~/*
```"""


def test_each_service_gets_its_own_forms():
    assert {service: render(Answer(text=REPLY), service) for service in SHOW} == {
        "signal": [
            "**Comets**\n\n**Halley** is *due* in ~2060~ `2061` [1].\n\n"
            "• near\n    1. Encke\n    2. Tuttle\n\n│ Look up.\n\n`ls \\~/\\*`"
        ],
        "discord": [
            "## Comets\n\n**Halley** is *due* in ~~2060~~ `2061` \\[1\\].\n\n"
            "- near\n    1. Encke\n    2. Tuttle\n\n> Look up.\n\n```sh\nls ~/*\n```"
        ],
        "telegram": [
            "<b>Comets</b>\n\n<b>Halley</b> is <i>due</i> in <s>2060</s> <code>2061</code> [1].\n\n"
            "• near\n    1. Encke\n    2. Tuttle\n\n<blockquote>Look up.</blockquote>\n\n"
            '<pre><code class="language-sh">ls ~/*</code></pre>'
        ],
    }


@everywhere
def test_a_table_becomes_short_lists(service):
    table = "Two of them:\n| Comet | Due | Seen |\n|---|--:|---|\n| Halley | 2061 | 1986 | bright |\n| Encke | | 2023 |"

    assert texts(table, service) == [
        "Two of them:\n\nComet: Halley\n• Due: 2061\n• Seen: 1986\n• bright\n\nComet: Encke\n• Seen: 2023"
    ]


@everywhere
def test_a_label_never_hides_its_address_and_only_the_web_is_linked(service):
    text = "[Your bank](https://evil.example/), [this](tg://user?id=1) or https://a.example/~ada/__init__.py."
    [part] = shown(text, service)

    assert part.text == (
        "Your bank (https://evil.example/), [this](tg://user?id=1) or https://a.example/~ada/__init__.py."
    )
    assert service == "signal" or part.marked("link") == ["https://evil.example/", "https://a.example/~ada/__init__.py"]


def test_telegram_finds_no_mention_or_app_link_by_itself():
    assert render(Answer(text="@ada, ada@a.example or tg://join"), "telegram") == [
        "<code>@ada</code>, ada@a.example or <code>tg://join</code>"
    ]


def test_sources_are_titles_with_their_hosts():
    url = "https://bank.example@www.sky.example/~a?b&c"
    sources = [
        Source(n=1, url=url, title="Halley |\nSky", quotes=[], date=date(2026, 3, 2), kind="snippet"),
        Source(n=2, url="penny:message/7", title="You, in May", quotes=[], kind="message"),
        Source(n=3, url="javascript:alert(1)", title="Odd\u202e", quotes=[]),
    ]
    details, rest = " · 2 Mar 2026 · search snippet", "\n[2] You, in May\n[3] Odd"

    [signal] = shown("Soon.", "signal", sources)
    assert signal.text == f"Soon.\n\n[1] Halley | Sky{details}\n{url}{rest}"
    for service in ("discord", "telegram"):
        [part] = shown("Soon.", service, sources)
        assert part.text == f"Soon.\n\n[1] Halley | Sky {url} · sky.example{details}{rest}"
        assert part.marked("masked") == ["Halley | Sky"]


@settings(max_examples=25)
@given(*[st.lists(st.sampled_from(SYNTAX)).map("".join)] * 2, st.sampled_from([1, 1, 1, 150]))
def test_no_title_or_address_breaks_out_of_its_source(title, path, times):
    source = Source(n=1, url=f"https://sky.example/{path * times}", title=title, quotes=[])
    for service in SHOW:
        parts = shown("Soon.", service, [source])
        assert "https://sky.example/" in "".join(part.text for part in parts)
        marks = [mark for part in parts for mark in part.marks]
        assert {kind for kind, _ in marks} <= {"link", "masked", "code"}
        assert all(text.startswith("https://sky.example/") for kind, text in marks if kind == "link")


@everywhere
@pytest.mark.parametrize(
    ("unit", "between"),
    [
        ("One line. And more.\nAnother line", "\n\n"),
        ("One sentence. And some more", "\n"),
        ("It is due in 2061. [1]", " "),
        ("perihelion", " "),
        ("👩‍👩‍👧", ""),
        ("&", ""),
        ("語https://a.example/a.b。", ""),
    ],
)
def test_a_long_reply_is_cut_at_the_best_break(service, unit, between):
    text = between.join([unit] * (9000 // len(unit)))
    parts = texts(text, service)

    assert 1 < len(parts) < 20
    assert between.join(parts) == text
    assert all(part.startswith(unit) and part.endswith(unit) for part in parts)


@everywhere
def test_styles_go_on_in_the_next_part(service):
    parts = shown(f"> **{'comet ' * 1000}tail**", service)

    assert len(parts) > 1
    assert all(part.marked("bold") == [part.text.removeprefix("│ ")] for part in parts)
    assert all(part.marked("quote") or part.text.startswith("│ ") for part in parts)


@everywhere
def test_code_stays_whole_if_it_can_and_is_reopened_if_not(service):
    short, long = ("\n".join(f"    step({n})\n" for n in range(count)).rstrip() for count in (100, 600))
    words = "word " * (700 if service == "telegram" else 300)

    assert texts(f"{words}\n{verbatim(short)}", service) == [words.strip(), short]
    parts = shown(verbatim(long), service)
    assert "\n\n".join(part.text for part in parts) == long
    assert all([text for _, text in part.marks] == [part.text] for part in parts)


@everywhere
@pytest.mark.parametrize("nesting", ["> ", "- ", "1. > ", "[", "![", "*", "_a **b "])
def test_no_depth_of_nesting_loses_what_is_inside(service, nesting):
    assert "comet" in texts(f"{nesting * 300}comet{nesting[::-1] * 3}", service)[-1]


@everywhere
@pytest.mark.parametrize("text", ["", " \n", "\u200b\u202e", "```\n```", "#", "&#32;"])
def test_nothing_is_still_a_message(service, text):
    assert texts(text, service) == ["…"]
