import pytest

from core.errors import InputError
from nodes.planning.documents import goes_on_about, wants_gist
from tests.standins.documents import pdf
from tests.tools.reading.test_reader import PNG
from tools.reading.files import as_jpeg, text_of

LETTER = "Sehr geehrte Frau Müller, die Gebühr für die Prüfung beträgt 40 €."
LEASE = ["Lease for a flat in France. The rent is 900 euros. The deposit is due in May."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_is_read_in_any_common_encoding(encoding):
    assert text_of(LETTER.encode(encoding), "letter.pdf", "application/pdf") == (LETTER, True)


def test_a_table_keeps_its_cells_under_a_title_and_with_decimal_commas():
    table = text_of(b"Prices\r\nitem;price\r\ntea;1,50\r\n", "prices.csv", "").text
    assert table.endswith("| item | price |\n| tea | 1,50 |")


def test_a_log_loses_its_colour_codes():
    assert text_of(b"\x1b[1;32mPassed\x1b[0m", "", "").text == "Passed"


def test_what_is_past_a_limit_is_known_to_be_cut():
    assert not text_of(b"A line of the log.\n" * 20_000, "", "").is_whole
    assert not text_of(pdf(*[["A page."]] * 201), "", "").is_whole


def test_a_damaged_picture_is_refused():
    with pytest.raises(InputError, match="damaged"):
        as_jpeg(PNG)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("When is the deposit due?", True),
        ("who signed it?", True),
        ("Does the PDF mention pets or smoking anywhere?", True),
        ("summarise", True),
        ("translate this into French", True),
        ("What is my rent?", True),
        ("What is the capital of France?", False),
        ("And the weather in Paris?", False),
        ("translate this: where is the station?", False),
        ("Who painted the picture of Dorian Gray?", False),
        ("thanks!", False),
    ],
)
def test_whether_a_message_goes_on_about_the_file(text, expected):
    assert goes_on_about(text, LEASE) is expected


def test_a_request_with_no_subject_is_for_the_whole():
    assert all(map(wants_gist, ["What is this?", "give me the key points", "what's in the document?"]))
    assert not wants_gist("What is the rent?")
