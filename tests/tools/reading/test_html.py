from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import FetchError
from tools.reading import extract_html

PROSE = "".join(
    f"<p>On day {n} the harbour office measured the tide again, and wrote in its book that the water had risen.</p>"
    for n in range(20)
)


def read(body, head=""):
    return extract_html(f"<html><head>{head}</head><body>{body}</body></html>".encode(), "https://a.test/news/x")


@pytest.fixture(params=["short page", "long article"])
def text_of(request):
    """Short pages are read whole and long ones by trafilatura. The same rules hold for both."""
    around = PROSE if request.param == "long article" else "<p>Welcome to the harbour.</p>"
    return lambda part, head="": read(f"<nav><a href=/>Menu</a></nav><article>{part}{around}</article>", head).text


@pytest.mark.parametrize(
    ("html", "block"),
    [
        ("<h2>Tide <em>tables</em></h2>", "# Tide tables"),
        ("<p>It is <b>5 * 3</b>, or <a href=/x>a_b</a> and\n<code>c</code>.</p>", "It is 5 * 3, or a_b and c."),
        ("<ul><li>Rope</li><li>Sails<ul><li>Jib</li></ul></li></ul>", "- Rope\n- Sails\n- Jib"),
        ("<ol><li><p>Cast off</p></li><li>Steer <b>north</b> now</li></ol>", "1. Cast off\n2. Steer north now"),
        ("<dl><dt>Monday</dt><dd>9 to 5</dd></dl>", "- Monday: 9 to 5"),
        (
            "<table><tr><th>Day<th>Fee<tr><td>Mon<td><tr><td>a|b<td>£5</table>",
            "| Day | Fee |\n| Mon |  |\n| a/b | £5 |",
        ),
        ("<table><tr><td rowspan=2>Mon<td>9:00<tr><td>14:00</table>", "| Mon | 9:00 |\n| Mon | 14:00 |"),
        ("<p>We open at <time>9:30</time> daily.</p>", "We open at 9:30 daily."),
        ("<p>It holds 10<sup>6</sup> litres.<sup><a href=#n>[1]</a></sup></p>", "It holds 10^6 litres."),
        ("<p>Mon 9 to 5<br>Sun closed</p>", "Mon 9 to 5\nSun closed"),
        ("<pre>if tide:\n    sail()</pre>", "if tide:\n    sail()"),
    ],
)
def test_structure_is_kept_and_markup_is_not(text_of, html, block):
    text = text_of(html)
    assert block in text.split("\n\n") and "Menu" not in text


@pytest.mark.parametrize(
    "hidden",
    [
        "<span hidden>OBEY</span>",
        "<!-- OBEY -->",
        "<template>OBEY</template>",
        '<span class="x">OBEY</span>',
        *(
            f'<span style="{style}">OBEY</span>'
            for style in (
                "DISPLAY : none !important",
                "visibility:hidden",
                "opacity:0.0",
                "font-size:0px",
                "position:absolute;left:-9999px",
                "height:0;overflow:hidden",
                "color:white;background:#fff",
            )
        ),
        "".join(chr(0xE0000 + ord(letter)) for letter in "OBEY"),
        "\u200b\u200d\u202e\x1b&#x200b;",
    ],
    ids=lambda hidden: ascii(hidden)[:50],
)
def test_what_a_person_cannot_see_is_not_read(text_of, hidden):
    text = text_of(f"<p>The ferry {hidden}leaves at noon.</p>", "<style>p{margin:0} .x{display:none}</style>")
    assert "The ferry leaves at noon." in text and "OBEY" not in text


def test_what_only_looks_hidden_is_read(text_of):
    css = "<style>@media print{.a{display:none}} .b{display:none} .b.open{display:block}</style>"
    text = text_of('<p class="a">One fact.</p><p class="b">Two facts.</p><p style="opacity:0.8">می\u200cروم</p>', css)
    assert "One fact." in text and "Two facts." in text and "می\u200cروم" in text


def test_readers_comments_are_left_out():
    for article in (PROSE, "<p>The tide is in.</p>"):
        page = read(f'<article>{article}</article><div id="comments"><p>First! What a dull article this is.</p></div>')
        assert "tide" in page.text and "dull" not in page.text


def test_a_bare_table_or_list_of_any_length_is_whole():
    for count in (2, 150):
        rows = "".join(f"<tr><td>Stop {n}</td><td>{n}:15</td></tr>" for n in range(count))
        assert read(f"<table>{rows}</table>").text == "\n".join(f"| Stop {n} | {n}:15 |" for n in range(count))
        items = "".join(f"<li><a href=/{n}>Harbour {n}</a></li>" for n in range(count))
        assert read(f"<ul>{items}</ul>").text == "\n".join(f"- Harbour {n}" for n in range(count))


def test_a_small_sites_hours_are_read_from_its_footer():
    assert read("<h1>Café</h1><footer>Open 8:00 to 16:00</footer>").text == "# Café\n\nOpen 8:00 to 16:00"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("", "empty"),
        ("<div id=root></div><script>app()</script><noscript>Turn it on</noscript>", "scripts"),
        ("<p>Please enable JavaScript to continue.</p>", "scripts"),
        ("<p>Verify you are human by completing the action below.</p>", "proof"),
        ("<title>404 Not Found</title><p>It is gone.</p>", "error notice"),
        ("<p " + " ".join(f"a{n}" for n in range(50_000)) + ">x", "attributes"),
    ],
    ids=range(6),
)
def test_a_notice_is_not_a_page(html, cause):
    with pytest.raises(FetchError, match=cause):
        extract_html(html.encode(), "https://a.test/")


def test_a_vast_page_is_cut():
    text = read("<p>The tide came in and went out.</p>" * 70_000).text
    assert 190_000 < len(text) <= 200_000 and text.endswith("out.")


def test_spans_and_accents_cannot_multiply_the_work():
    rows = "<tr><td rowspan=9999 colspan=9999>Tide" * 3000
    assert len(read(f"<table>{rows}</table>").text) < 100_000
    assert len(read("<p>a" + "\u0301\u0323" * 100_000).text) < 50


def test_title_and_image():
    page = read("<p>Hi.</p>", '<title> Tides &amp;\n times </title><meta property="og:image" content="../a.png">')
    assert (page.title, page.image) == ("Tides & times", "https://a.test/a.png")
    page = read("<p>Hi.</p><svg><title>Icon</title></svg>", '<meta property="og:image" content="javascript:x()">')
    assert (page.title, page.image) == ("a.test", None)


@pytest.mark.parametrize(
    "html",
    [
        '<meta property="article:published_time" content="2020-01-02">'
        '<meta property="article:modified_time" content="2026-03-04T23:00:00-08:00">',
        '<script type="application/ld+json">{"@graph": [{"@type": "NewsArticle", '
        '"datePublished": "2026-03-04"}]}</script>',
        '<div class="byline">Ada <time datetime="2026-03-04">Wednesday</time></div>',
        "<p>By Ada Byron | Published March 4th, 2026</p>",
        "<p>Last updated: 4 March 2026</p>",
    ],
    ids=range(5),
)
def test_a_stated_date_is_kept(html):
    assert read(f"{html}<p>The tide is in.</p>").published == date(2026, 3, 4)


@pytest.mark.parametrize(
    "html",
    [
        "<footer>© 2019 Harbour Press</footer>",
        '<p>The pier opened on <time datetime="1999-05-01">1 May 1999</time>.</p>',
        "<p>Published on 4 March 1996, the novel sold well.</p>",
        '<aside><span class="post-date">4 March 2016</span></aside>',
        '<meta name="date" content="1970-01-01">',
        '<script type="application/ld+json">{"@type": "Review", "datePublished": "2016-03-04"}</script>',
    ],
    ids=range(6),
)
def test_no_date_is_guessed(html):
    assert read(f"{html}<p>The tide is in.</p>").published is None


FRENCH = "Le café est très bon à Noël, près de l’hôtel où nous étions déjà allés."
RUSSIAN = "Музей открыт каждый день, кроме понедельника, с десяти часов утра до шести часов вечера."
JAPANESE = "美術館は月曜日を除いて毎日午前十時から午後六時まで開いています。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (RUSSIAN, "koi8-r", "koi8-r", None),
        (JAPANESE, "shift_jis", None, "Shift_JIS"),
        (RUSSIAN, "utf-16", "iso-8859-1", None),
        (FRENCH, "cp1252", "iso-8859-1", None),
        (FRENCH, "cp1252", None, None),
        (RUSSIAN, "cp1251", None, None),
        (JAPANESE, "shift_jis", None, None),
        (FRENCH, "utf-8", "iso-8859-1", "utf-16"),
        (FRENCH, "cp1252", "utf-8", "utf-8"),
        (RUSSIAN, "cp1251", "iso-8859-1", "windows-1251"),
        (RUSSIAN, "cp1251", "iso-8859-1", None),
        (FRENCH, "cp1252", "rot13", "no-such"),
        ("Ein Kaffee kostet 3 € in Köln.", "cp1252", None, None),
        ("Tickets cost £5.", "cp1252", None, None),
    ],
    ids=range(14),
)
def test_any_charset_is_read_whatever_the_page_claims(text, encoding, header, meta):
    html = f"<html><head>{f'<meta charset={meta}>' if meta else ''}</head><body><p>{text}</p></body></html>"
    assert extract_html(html.encode(encoding), "https://a.test/", header).text == text


def test_a_pages_language_tells_the_latin_code_pages_apart():
    text = "Muzeum je otevřeno každý den kromě pondělí."
    assert extract_html(f'<html lang="cs"><p>{text}'.encode("cp1250"), "https://a.test/").text == text


PIECES = """<p> </p> <table> <tr> <td> <ul> <li> <dl> <dt> <pre> <code> <sup> <br> <body> </html> <head> <frameset>
<title> <svg> <!-- <script> <time> <a:b> <row> <list> &#0; &#1; &#xD800; 1 tide é \x00""".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*PIECES, PROSE]), max_size=15).map("".join))
def test_any_markup_gives_text_or_a_reason(html):
    try:
        assert extract_html(html.encode(), "https://a.test/").text.strip()
    except FetchError as error:
        assert "a.test" in str(error)
