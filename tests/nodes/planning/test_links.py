from core.models import Turn
from nodes.planning.links import browser_request

URL = "https://shop.example/orders"


def test_the_browser_is_used_when_the_owner_asks_for_it():
    for text in (f"Open {URL} in my browser", f"In my browser, what is on {URL}?", f"use my browser to read {URL}"):
        assert browser_request(text, []) == text
    assert browser_request("/browse shop.example/orders When?", []) == f"{URL} When?"
    history = [Turn("user", f"What is on {URL}?"), Turn("assistant", "I couldn't read your link.")]
    assert browser_request("OK, try it in my browser", history) == f"What is on {URL}?"


def test_a_mere_mention_of_a_browser_is_no_request():
    pasted = f"Hi Ada,\n\nWe miss you.\nOpen in the browser: {URL}\n\nBest,\nThe Shop"
    for text in (f"Why won't {URL} open in my browser?", "How do I clear cookies in my browser?", pasted, "/browse up"):
        assert browser_request(text, []) is None
    assert browser_request("try it in my browser", [Turn("user", pasted)]) is None
