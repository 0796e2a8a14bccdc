from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.markup import escape

PIECES = ["*", "_", "`", "[a](b)", "![a](b)", "<b>", "<http://a.b>", "&amp;", "\\", "~~", "a", "é", " ", "#", ">"]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool))
def test_escaped_text_shows_as_itself(text):
    opening, inline, _ = MarkdownIt().enable("strikethrough").parse(escape(text))

    assert opening.type == "paragraph_open"
    assert [(child.type, child.content) for child in inline.children] == [("text", text)]
