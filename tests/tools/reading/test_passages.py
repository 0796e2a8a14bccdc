import io
import json
import zipfile
from contextlib import closing

import pytest

from core.errors import InputError
from tests.standins.documents import open_places, pdf, word
from tools.reading import bookmarks
from tools.reading.files import text_of
from tools.reading.passages import PASSAGE_CHARS, read_document, timed

RYE = [("Toolbar / Food", "Rye sourdough (tags: baking): https://bread.example/rye")]


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_a_page_without_text_keeps_its_number_and_is_named():
    reading = read_document(pdf(["Rent is due."], [], ["No pets."]), "lease.pdf")
    assert reading.passages == [("page 1", "Rent is due."), ("page 3", "No pets.")]
    assert reading.remark.endswith("may be scans: 2.")


def test_word_gives_headings_and_rows_that_stand_alone_to_the_library_and_to_a_chat():
    file = word("# Prices", [["Item", "Size", "Price"], ["Oak", "", "£40"]], "# Terms", [["Notice", "a month"]])
    assert read_document(file, "x").passages == [("Prices", "Item: Oak; Price: £40"), ("Terms", "Notice: a month")]
    assert "Item: Oak; Price: £40" in text_of(file, "", "").text


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ('Name,City,Fee\nZoë,Köln,"1,5"\n'.encode(), 2),
        ("Name;City;Fee\r\nZoë;Köln;1,5\r\n".encode("cp1252"), 2),
        ("Name\tCity\tFee\rZoë\tKöln\t1,5\r".encode("utf-16"), 2),
        ("sep=|\nName|City|Fee\nZoë|Köln|1,5".encode("utf-8-sig"), 2),
        ("Members, 2026;;\n\nName;City;Fee\nZoë;Köln;1,5\n;;\n".encode(), 4),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, row):
    assert read_document(content, "a.CSV").passages[-1] == (f"row {row}", "Name: Zoë; City: Köln; Fee: 1,5")
    assert text_of(content, "a.csv", "").text.endswith("| Name | City | Fee |\n| Zoë | Köln | 1,5 |")


def test_a_long_text_is_kept_to_its_end_under_its_headings():
    text = "# Start\n\n" + "The tide came in again. " * 10_000 + "\n\n## End\n\nThe keeper left."
    *start, end = read_document(text.encode(), "log.md").passages
    assert end == ("End", "The keeper left.") and {place for place, _ in start} == {"Start"}
    assert sum(text.count("tide") for _, text in start) == 10_000
    assert max(len(text) for _, text in start) <= PASSAGE_CHARS + 2


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: pdf([]), "scan"),
        (lambda: pdf(["Secret."], password="x"), "encrypted"),
        (lambda: pdf(["Cut."])[:200], "damaged"),
        (lambda: word("Cut.")[:2000], "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (lambda: zipped("word/document.xml", bytes(41_000_000)), "unpacks to more"),
        (lambda: zipped("xl/workbook.xml", "<a/>"), "kind of file"),
        (lambda: b" \n", "empty"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, why):
    with pytest.raises(InputError, match=why):
        read_document(make(), "file")


def test_bookmarks_read_the_same_from_the_open_database_and_from_either_export(tmp_path):
    with closing(open_places(tmp_path / "places.sqlite")):
        assert bookmarks.in_database(tmp_path / "places.sqlite") == RYE
    html = """<!DOCTYPE NETSCAPE-Bookmark-file-1><H1>Bookmarks</H1><DL><p><DT><H3>Toolbar</H3><DL><p>
    <DT><H3>Old</H3><DL><p><DT><A HREF="javascript:go()">Go</A></DL><p>
    <DT><H3>Food</H3><DL><p><DT><A HREF="https://bread.example/rye" TAGS="baking">Rye sourdough</A></DL></DL></DL>"""
    mark = {"title": "Rye sourdough", "uri": "https://bread.example/rye", "tags": "baking"}
    toolbar = {"title": "toolbar", "children": [{"title": "Food", "children": [mark]}]}
    backup = json.dumps({"type": "text/x-moz-place-container", "children": [toolbar]})
    assert read_document(html.encode(), "b.html").passages == read_document(backup.encode(), "b.json").passages == RYE


def test_speech_is_placed_by_its_time():
    said = [(65.2, "a" * 400), (3725, "Later."), (3730, "Bye.")]
    assert timed(said).passages == [("at 1:05", "a" * 400), ("at 1:02:05", "Later. Bye.")]
