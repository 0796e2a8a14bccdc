import pytest

from channels.browser.prose import gist, prose


def outline(node):
    if isinstance(node, str):
        return node
    value = "" if node.value is None else f"={node.value}"
    return f"{{{node.tag}{value}:{''.join(map(outline, node.children))}}}"


@pytest.mark.parametrize(
    ("markdown", "tree"),
    [
        (
            "Old [1]. It is **very** tall. _(unconfirmed)_ Go \\[2\\] `a[3]`",
            "{p:Old{cite=1: [1]}. {unconfirmed:It is {strong:very} tall. } Go [2] {code:a[3]}}",
        ),
        ("One. _(unconfirmed)_ Two. _(unconfirmed)_", "{p:{unconfirmed:One. } {unconfirmed:Two. }}"),
        ("Tips\n3 eggs _(unconfirmed)_", "{p:Tips{br:}{unconfirmed:3 eggs }}"),
        ("# Hi\n\n_From my notes._\n\n*Loud*", "{h3:Hi}{aside:From my notes.}{p:{em:Loud}}"),
        ("3. a\n   - b\n\n> c\n\n```\n<b>\n```", "{ol=3:{li:{p:a}{ul:{li:{p:b}}}}}{blockquote:{p:c}}{pre:<b>}"),
        ("| a |\n|---|\n| b | c [1] |", "{table:{tr:{th:a}}{tr:{td:b}{td:c{cite=1: [1]}}}}"),
        ("<script>x</script> [a](javascript:x)", "{p:<script>x</script> [a](javascript:x)}"),
        ("![cat](http://a.test/c.png) [you](penny:message/1)", "{p:{a=http://a.test/c.png:cat} you}"),
        ("See http://\u0430.test/_a_b.", "{p:See {a=http://xn--80a.test/_a_b:http://\u0430.test/_a_b}.}"),
        ("*" * 4000 + "deep" + "*" * 4000, "{p:{strong:deep}}"),
    ],
    ids=lambda text: text[:20],
)
def test_markdown_becomes_a_tree_in_which_all_else_is_text(markdown, tree):
    assert "".join(map(outline, prose(markdown))) == tree


def test_a_gist_is_the_words_alone():
    assert gist("**Tea** is hot [1].\n\n- one\n- two") == "Tea is hot. one two"
