import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nodes.grounding import without_invented_links

KNOWN = {"https://read.example/a_(b)"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See [this](https://made.example/x 'title').", "See this."),
        ("See ![a](https://read.example/a_(b)).", "See."),
        ("See <https://made.example> or www.made.example/x.", "See or."),
        ("See [this][r].\n\n[r]: https://made.example", "See this."),
        ("See [this](javascript:alert(1)).", "See this."),
        ("See https://read.example/a_(b)?secret=1.", "See."),
        ('See <a href="//made.example">this</a>.', "See this."),
    ],
)
def test_an_invented_link_goes(text, expected):
    assert without_invented_links(text, KNOWN) == expected


@pytest.mark.parametrize(
    "text", ["[a](https://read.example/a_(b))", "At https://read.example/a_(b).", "```\ncurl https://made.example\n```"]
)
def test_known_links_and_code_stay(text):
    assert without_invented_links(text, KNOWN) == text


@given(
    st.lists(st.sampled_from([*"[]()!<>`\\\n :", "](", "[a]", "//x.example", "http://x.example", "```"])).map("".join)
)
def test_no_link_survives_however_it_is_written(text):
    page = MarkdownIt("commonmark", {"html": False}).render(without_invented_links(text, KNOWN))
    assert "<a " not in page and "<img" not in page
