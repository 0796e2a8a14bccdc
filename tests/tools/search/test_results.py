"""Made-up results pages, in the shapes that engines use."""

import pytest

from core.errors import FetchError
from tools.search.results import results_in, unwrapped

ENGINE = "https://www.engine.example/search?q=tides"
TIDES = "https://tides.example/a?b=1"
RESULTS = """
<header><a href="https://mail.example/">Mail</a></header>
<div id="tads"><a href="https://boats.example/"><h3>Cheap boats</h3></a></div>
<ol>
  <li class="result result--ad"><h2><a href="https://rods.example/">Rods</a></h2></li>
  <li><span>Sponsored</span><h2><a href="https://nets.example/">Nets</a></h2></li>
  <li><a href="/url?q=https://tides.example/"><h3>Tide <b>tables</b></h3><cite>tides.example</cite></a>
      <div>High water is at <em>noon</em> today.</div><a href="https://tides.example/more">More</a></li>
  <li class="downloads"><h2><a href="https://moon.example/">The Moon &lt;script&gt;</a></h2><p>It pulls.</p></li>
  <li><h2><a href="https://images.engine.example/?q=tides">Images of tides</a></h2></li>
  <li hidden><h2><a href="https://unseen.example/">Unseen</a></h2></li>
  <li><h2><a href="javascript:alert(1)">Click</a></h2></li>
</ol>
<footer><h4><a href="https://social.example/">Follow us</a></h4></footer>"""


def test_results_come_without_adverts_and_the_engines_own_links():
    assert [(hit.url, hit.title, hit.snippet) for hit in results_in(RESULTS, ENGINE)] == [
        ("https://tides.example/", "Tide tables", "High water is at noon today."),
        ("https://moon.example/", "The Moon <script>", "It pulls."),
    ]
    plain = f'<a href="/help">Help</a><ul><li><a href="{TIDES}">Tides</a> At noon.</li></ul>'
    assert [hit.url for hit in results_in(plain, ENGINE)] == [TIDES]


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("//engine.example/l/?uddg=https%3A%2F%2Ftides.example%2Fa%3Fb%3D1&rut=9", TIDES),
        ("/ck/a?p=1&u=a1aHR0cHM6Ly90aWRlcy5leGFtcGxlL2E_Yj0x", TIDES),
        ("https://r.engine.example/_ylt=A/RU=https%3a%2f%2ftides.example%2fa%3fb%3d1/RK=2", TIDES),
        (f"https://archive.example/?url={TIDES}", f"https://archive.example/?url={TIDES}"),
        (f"/aclk?url={TIDES}", None),
        ("/l/?uddg=https%3A%2F%2Fengine.example%2Fy.js%3Fad_provider%3Dx", None),
        ("/url?q=javascript:alert(1)", None),
        ("http://[broken", None),
    ],
)
def test_a_redirect_link_is_unwrapped(link, target):
    assert unwrapped(link, ENGINE) == target


def test_finding_nothing_is_told_from_being_stopped():
    assert results_in('<p>No results found for captcha qzx.</p><a href="https://other.example/">Try</a>', ENGINE) == []
    for page, why in {
        '<p>We saw unusual traffic from your network.</p><a href="https://help.example/">Why?</a>': "CAPTCHA",
        '<p>Un instant</p><iframe src="https://guard.example/recaptcha/"></iframe>': "CAPTCHA",
        "<h1>Welcome</h1>": "SEARCH_URL",
    }.items():
        with pytest.raises(FetchError, match=why):
            results_in(page, ENGINE)
