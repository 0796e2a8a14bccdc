import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from memory.transfer.found import Problem
from memory.transfer.values import MAX_VALUE_CHARS, values

MEMBERS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@settings(max_examples=40)
@given(st.lists(st.dictionaries(st.text(), MEMBERS), max_size=4), st.integers(0, 120), st.sampled_from([None, 1]))
def test_an_array_reads_the_same_wherever_a_chunk_ends(objects, shift, indent):
    objects = [{"padding": "x" * (2**16 - shift)}, *objects]

    assert [value for _, value in values(io.BytesIO(json.dumps(objects, indent=indent).encode()))] == objects


def test_one_stray_byte_does_not_garble_the_other_lines():
    found = values(io.BytesIO('"café"\n'.encode("cp1252") + '"Zürich"\n'.encode()))

    assert list(found) == [("line 1", "café"), ("line 2", "Zürich")]


def test_an_endless_value_is_given_up_and_the_next_is_read():
    endless = b'{"text": "' + b"x" * MAX_VALUE_CHARS + b'"}'
    too_long = "it is longer than the limit of 50,000,000 characters"

    assert list(values(io.BytesIO(endless + b"\n{}"))) == [Problem("line 1", too_long), ("line 2", {})]
    assert list(values(io.BytesIO(b"[\n" + endless + b",\n{}]"))) == [Problem("line 2", too_long), ("line 3", {})]
