import pytest

from nodes.timing.speech import spoken_command
from nodes.verbs.monitor.speech import heard, typed_request

URL = "https://shop.test/kettle"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Keep an eye on {URL}.", {}),
        (f"watch this page for changes: {URL}", {}),
        (f"tell me when {URL} is back in stock", {"look_for": "stock"}),
        (f"let me know if {URL} changes", {}),
        (f"watch {URL} and tell me when it drops below $200", {"look_for": "price below 200"}),
        (f"watch {URL} and let me know if the price changes", {"look_for": "price"}),
        (f"track the price of {URL} every 6 hours", {"look_for": "price", "every": "every 6 hours"}),
        (f"alert me when {URL} says tickets on sale", {"look_for": "“tickets on sale”"}),
        (f"subscribe to {URL}", {"target": "feeds"}),
        (f"watch {URL} for new posts", {"target": "feeds"}),
        ("tell me when there's a new release of sea/kelp", {"scope": "sea/kelp"}),
        ("watch sea/kelp on GitHub", {"scope": "sea/kelp"}),
        ("notify me when kelp on npm has a new version", {"scope": "kelp on npm"}),
        ("monitor ~/app/uv.lock for vulnerabilities", {"scope": "~/app/uv.lock"}),
        ("import my feeds from ~/feeds.opml", {"scope": "~/feeds.opml"}),
        (f"stop watching {URL}", {"action": "remove"}),
        ("stop watching the kettle page", {"action": "remove", "scope": "the kettle page"}),
        (f"let me know when this is back in stock: {URL}", {"look_for": "stock"}),
        (f"tell me when the copper kettle at {URL} is back in stock", {"look_for": "stock"}),
        (f"tell me when the price drops on {URL}", {"look_for": "price"}),
        (f"tell me when anything changes on {URL}", {}),
        (f"give me a shout the moment the kettle on {URL} drops under 200", {"look_for": "price below 200"}),
        (f"notify me of changes to {URL}", {}),
        (f"keep an eye on this: {URL}", {}),
        (f"set up a watch on {URL} twice a day", {"every": "twice a day"}),
        (f"check {URL} every day and tell me if it changes", {"every": "every day"}),
        (f"follow the RSS feed at {URL}", {"target": "feeds"}),
        ("tell me when a new version of pypi:kelp comes out", {"scope": "pypi:kelp"}),
        ("warn me about vulnerabilities in ~/app/uv.lock", {"scope": "~/app/uv.lock"}),
        ("watch that page for a price drop", {"look_for": "price"}),
    ],
)
def test_plain_requests(text, expected):
    assert spoken_command(text) is None
    assert {name: value for name, value in heard(text, [URL]).items() if value} == {"scope": URL} | expected


@pytest.mark.parametrize(
    "text",
    [
        "watch out",
        "watch AC/DC",
        "monitor I/O",
        "stop watching TV",
        "keep an eye on the oven",
        "tell me when the shop opens",
        f"tell me about {URL}",
        f"tell me if {URL} is in stock",
        f"tell me if {URL} is a scam",
        f"tell me when {URL} was published",
        f"watch {URL} and summarise it",
        "watch https://youtu.be/abc",
        "import requirements.txt",
        "track my package at parcels.com",
        "tell me when HTTP/3 has a new version",
        f"tell me about new posts on {URL}",
        f"tell me when the concert at {URL} is",
        f"tell me if this is in stock: {URL}",
        f"check {URL} for updates",
    ],
)
def test_other_talk(text):
    assert heard(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{URL} below 200 daily", {"scope": URL, "look_for": "price below 200", "every": "daily"}),
        (f"{URL} open every door", {"scope": URL, "look_for": "open every door"}),
        (f"{URL} every 6 hours below 200", {"scope": URL, "look_for": "price below 200", "every": "every 6 hours"}),
        (f'{URL} "open every day for you"', {"scope": URL, "look_for": "“open every day for you”"}),
        (f"the price of {URL}", {"scope": URL, "look_for": "price"}),
        ("pypi:kelp releases", {"scope": "pypi:kelp"}),
        ("~/My Code/uv.lock", {"scope": "~/My Code/uv.lock"}),
        ("pypi kelp every 2 days", {"scope": "pypi kelp", "every": "every 2 days"}),
        ("sea/kelp releases", {"scope": "sea/kelp"}),
    ],
)
def test_what_follows_the_command(text, expected):
    assert {name: value for name, value in typed_request(text).items() if value} == expected
