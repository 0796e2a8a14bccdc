"""Strategies that spoil valid input, so that a parser is tried beyond its first check."""

import re

from hypothesis import settings
from hypothesis import strategies as st

brief = settings(max_examples=settings.default.max_examples // 4)

ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 2**31, 2**63 - 1, 2**63, -(2**63) - 1, 10**30, 10**400, 1e308, float("nan")),
    *("", " ", "\0", "a\ud83d", "²", "٣", "İß", "9" * 5000, "0001-01-01", "9999-12-31", "9999-12-31T23:59:59-12:00"),
    *([], {}, [None], [[]], [{}], {"": None}),
]
ODD_WORDS = [
    *("", "0", "00", "-1", "31", "99999", "9" * 30, "9" * 5000, "1e999", "nan", "²", "٣", "½", "0001", "9999"),
    *"\0\n\r\t \"'\\<>[]{}()=:,.;#&%*~$@!|-/\x1c\x85\xa0\u2028\u202e\ufeffİıſK😀",
    *("&#0;", "&#xd800;", "&#99999999999;", "<![", "<!--", "]]>", "${", "[" * 2000, "http://[", "!!int ", "*a"),
]
_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)


def places_in(value, path=()):
    """The path to every part of a JSON value."""
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


def replaced(value, path, new):
    """A copy. With `...` for `new`, that part is left out."""
    if not path:
        return None if new is ... else new
    copy, key = value.copy(), path[0]
    if len(path) == 1 and new is ...:
        del copy[key]
    else:
        copy[key] = replaced(value[key], path[1:], new)
    return copy


@st.composite
def spoilt_json(draw, *valid):
    """One of the values, with up to three parts left out or exchanged."""
    value = draw(st.sampled_from(valid))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.sampled_from(list(places_in(value))[::-1]))
        value = replaced(value, place, draw(st.just(...) | st.sampled_from(ODD_VALUES) | st.text(max_size=5)))
    return value


@st.composite
def spoilt_text(draw, *valid):
    """One of the texts, in which up to four words, numbers or signs are exchanged, or joined by another."""
    tokens = _TOKEN.findall(draw(st.sampled_from(valid)))
    strangers = st.sampled_from(ODD_WORDS) | st.sampled_from(_TOKEN.findall("".join(valid)))
    for _ in range(draw(st.integers(1, 4))):
        index = draw(st.integers(0, len(tokens) - 1))
        tokens[index] = draw(strangers) + tokens[index] * draw(st.booleans())
    return "".join(tokens)


@st.composite
def spoilt_bytes(draw, valid):
    """With a few bytes overwritten, and perhaps cut short."""
    data, places = bytearray(valid), st.integers(0, len(valid) - 1)
    for place, byte in draw(st.lists(st.tuples(places, st.integers(0, 255)), min_size=1, max_size=4)):
        data[place] = byte
    return bytes(data[: draw(st.none() | st.none() | places)])
