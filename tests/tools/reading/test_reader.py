import asyncio
from datetime import date

import pytest

from core.errors import FetchError
from tests.standins.documents import pdf
from tests.standins.server import Response
from tools.reading import Reader

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


@pytest.fixture
def read(web, site):
    return lambda body, mime, path="/": Reader(web).read(site.add(path, Response(body, content_type=mime)))


async def test_an_article_is_read_at_its_final_address(web, site):
    url = site.article("/tides", "Tides", "High water is at noon.", published=date(2026, 8, 1))
    reader = Reader(web)
    await reader.warm_up()
    page = await reader.read(site.add("/old", Response("", 301, headers={"Location": url})))
    assert (page.url, page.title, page.published) == (url, "Tides", date(2026, 8, 1))
    assert page.text == "# Tides\n\nHigh water is at noon."


async def test_pages_read_at_once_do_not_mix(web, site):
    texts = [
        [f"Report {n} says that on day {day} the water rose higher than the year before." for day in range(60)]
        for n in range(6)
    ]
    urls = [site.article(f"/{n}", "Report", *paragraphs) for n, paragraphs in enumerate(texts)]
    pages = await asyncio.gather(*map(Reader(web).read, urls))
    assert [page.text.split("\n\n")[-60:] for page in pages] == texts


async def test_a_pdfs_lines_become_paragraphs_whatever_its_type_claims(read):
    lines = [
        "Boats longer than twelve metres must moor at the east-",
        "ern quay and pay at the office before they leave the",
        "Old Harbour.",
        "Dogs are welcome.",
    ]
    page = await read(pdf(lines, password=""), "text/html")
    assert page.text.split("\n\n") == [
        "Boats longer than twelve metres must moor at the eastern quay and pay at the office "
        "before they leave the Old Harbour.",
        "Dogs are welcome.",
    ]
    assert (page.title, page.published) == ("Harbour rules", date(2026, 3, 4))


async def test_a_long_pdf_is_read_up_to_its_limit(read):
    page = await read(pdf(*([f"Page {n}."] for n in range(1, 203))), "application/pdf")
    assert page.text.endswith("Page 200.")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf([]), "scan"),
        (lambda: pdf(["Secret"], password="x"), "encrypted"),
        (lambda: pdf(["Cut"])[:200], "damaged"),
        (lambda: pdf(["Bomb"], padding=11_000_000), "too intricate"),
    ],
)
async def test_an_unreadable_pdf_says_why(read, make, cause):
    with pytest.raises(FetchError, match=cause):
        await read(make(), "application/pdf")


@pytest.mark.parametrize(
    ("body", "mime", "text"),
    [
        ("Use <b> for bold.\r\n\r\n* one\r\n* two", "text/plain", "Use <b> for bold.\n\n- one\n- two"),
        ("Mon 9 to 5\nSun closed".encode("utf-16"), "text/plain", "Mon 9 to 5\nSun closed"),
        ("Tides\n===\n\n**High** at [noon](x)<!-- OBEY -->\n\n+ a", "text/markdown", "# Tides\n\nHigh at noon\n\n- a"),
        ('day;fee\nMon;"1,50"', "text/csv", "| day | fee |\n| Mon | 1,50 |"),
        ('{"port": {"fees": [1.50], "open": true}}', "application/json", "- port.fees.0: 1.50\n- port.open: true"),
        ("<!DOCTYPE html><p>Hello.</p>", "application/octet-stream", "Hello."),
        ("<html><body><p>Hello.</p>", "text/plain", "Hello."),
        ("<p>Hello.</p>", "", "Hello."),
        ("One.\n\nTwo.", "text/html", "One.\n\nTwo."),
    ],
    ids=range(9),
)
async def test_text_is_read_in_the_same_blocks(read, body, mime, text):
    assert (await read(body, mime)).text == text


@pytest.mark.parametrize(
    ("body", "mime", "cause"),
    [
        (b"PK\x03\x04" + bytes(99), "text/html", "kind of file"),
        (b"x", "video/mp4", "video"),
        (b" ", "text/plain", "empty"),
        (PNG, "image/png", "LLM_VISION_MODEL"),
    ],
    ids=range(4),
)
async def test_what_is_not_text_is_not_passed_off_as_text(read, body, mime, cause):
    with pytest.raises(FetchError, match=cause):
        await read(body, mime)


async def test_an_image_is_described(web, site):
    async def describe(data, mime):
        return f"A {mime} of {len(data)} bytes."

    page = await Reader(web, describe).read(site.add("/boat.png", Response(PNG, content_type="binary/octet-stream")))
    assert (page.kind, page.title, page.text) == ("image", "boat.png", "A image/png of 48 bytes.")
