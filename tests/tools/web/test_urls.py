import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.web import is_web_url, normalise, urls_in


@pytest.mark.parametrize(
    ("message", "urls"),
    [
        ("Read https://a.test/x, then www.b.test/y?z=1.", ["https://a.test/x", "https://www.b.test/y?z=1"]),
        ("(see https://a.test/wiki/Mercury_(planet))", ["https://a.test/wiki/Mercury_(planet)"]),
        ("[https://a.test/x](https://a.test/x) and <http://b.test>", ["https://a.test/x", "http://b.test"]),
        (
            "**https://a.test/x** or _https://b.test/y_ or `http://c.test`",
            ["https://a.test/x", "https://b.test/y", "http://c.test"],
        ),
        ("https://a.test/x#top https://A.test:443/x", ["https://a.test/x#top"]),
        ("https://a.test/video_", ["https://a.test/video_"]),
        ("看https://a.test/x。好", ["https://a.test/x"]),
        ("http://[2001:db8::1]:8080/x!", ["http://[2001:db8::1]:8080/x"]),
        ("https://a.test/web/https://b.test/", ["https://a.test/web/https://b.test/"]),
        ("awww.so cute, me@www.a.test, ftp://a.test, http:// and notes.txt", []),
    ],
)
def test_addresses_are_found_as_people_write_them(message, urls):
    assert urls_in(message) == urls


def test_spellings_of_one_page_share_a_key():
    assert normalise("HTTPS://A.test:443/Köln#a") == normalise("https://a.test/K%c3%b6ln")
    assert normalise("http://a.test") == normalise("http://a.test:80/")
    others = ("http://a.test/x", "http://a.test/X", "http://a.test:443/x", "http://a.test/x?page=2")
    assert len({normalise(url) for url in others}) == len(others)


@given(st.lists(st.sampled_from(["http://", "www.", "a.test", *"[]():/@#%é. \x00"])).map("".join))
def test_any_text_gives_only_usable_addresses(text):
    assert all(map(is_web_url, urls_in(text)))
    assert "#" not in normalise(text)
