import pytest

from core.domains import covering, domain_in, site_of
from core.errors import InputError


@pytest.mark.parametrize(
    ("typed", "domain"),
    [
        (" Example.ORG. ", "example.org"),
        ("https://me:word@News.bbc.co.uk:8443/a?b=https://evil.example#c", "news.bbc.co.uk"),
        ("*.example.org", "example.org"),
        ("wiki.lan:8080/start", "wiki.lan"),
        ("BÜCHER.de", "xn--bcher-kva.de"),
        ("straße。de", "xn--strae-oqa.de"),
        ("аpple.com", "xn--pple-43d.com"),
        ("a.github.io", "a.github.io"),
        ("localhost:3000", "localhost"),
        ("http://0x7f.1/", "127.0.0.1"),
        ("[2001:DB8:0::1]:443", "2001:db8::1"),
        ("2001:db8::1", "2001:db8::1"),
        ("::ffff:10.0.0.1", "10.0.0.1"),
    ],
)
def test_a_domain_has_one_spelling(typed, domain):
    assert domain_in(typed) == domain == domain_in(domain)


def test_what_is_no_domain_or_has_many_owners_is_refused():
    broken = ["", "*", "a..b", "two words", "<b>.org", "javascript:alert(1)", "a.org\\@b.org", "[::", "1.2.3.999"]
    for typed in [*broken, "\ud800.org", "x" * 64 + ".org", "x." * 200 + "org"]:
        with pytest.raises(InputError, match="no domain"):
            domain_in(typed)
    for typed in ("com", "CO.UK.", "*.github.io", "https://blogspot.com/", "рф"):
        with pytest.raises(InputError, match="many owners"):
            domain_in(typed)


def test_a_rule_reaches_no_further_than_its_owner():
    assert covering("a.news.bbc.co.uk") == ["a.news.bbc.co.uk", "news.bbc.co.uk", "bbc.co.uk"]
    assert covering("docs.a.github.io") == ["docs.a.github.io", "a.github.io"]
    assert covering("bucket.s3.amazonaws.com") == ["bucket.s3.amazonaws.com"]
    assert covering("shop.localhost") == ["shop.localhost"]
    assert covering("10.1.2.3") == ["10.1.2.3"]
    assert site_of("www.bbc.co.uk") == "bbc.co.uk"
