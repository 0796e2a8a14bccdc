from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.transfer.found import Unusable
from memory.transfer.times import Times

MOMENT = datetime(2023, 5, 18, 13, 56, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2023-05-18T13:56:00.000000000Z",
        "2023-05-18t13:56z",
        "20230518T155600+0200",
        "2023-W20-4T13:56Z",
        "2023-138T13:56Z",
        "2023-05-18 15:56:00 +02:00",
        "2023-05-18 13:56:00 UTC",
        "2023-05-18 15:56:00 +0200 CEST",
        "2023-05-18T15:56:00+02:00[Europe/Paris]",
        "Thu, 18 May 2023 09:56:00 EDT",
        "Thu May 18 2023 15:56:00 GMT+0200 (Central European Summer Time)",
        "18 May 2023 15:56 UTC+2",
        1684418160,
        1684418160.0,
        "1684418160000",
        1684418160000000,
    ],
)
def test_times_with_an_offset(written):
    assert Times().read(written) == MOMENT


@pytest.mark.parametrize(
    "written",
    [
        "2023-05-18 13:56",
        "2023-05-18 13.56",
        "2023/05/18 13:56",
        "20230518135600",
        "18 May 2023 1:56 pm",
        "1:56 pm on 18 May, 2023",
        "May 18th, 2023 at 1:56\u202fPM",
        "18-May-23 13:56",
        "5/18/23, 1:56 PM",
        "18/05/2023 13:56",
        "18.05.2023 13.56.00",
    ],
)
def test_local_times(written):
    assert Times().read(written) == MOMENT.replace(tzinfo=None)


@pytest.mark.parametrize(
    "written",
    [
        "May 2023",
        "13:56",
        "18 May",
        "yesterday",
        "23-05-18",
        "01/02/2024",
        "2023-02-30",
        "18 May 2023 13:56 IST",
        45064,
    ],
)
def test_what_would_be_a_guess_is_refused(written):
    with pytest.raises(Unusable):
        Times().read(written)


def test_a_file_with_both_orders_settles_nothing():
    with pytest.raises(Unusable, match="ambiguous"):
        Times(lambda: ["25/02/2024", "02/25/2024"]).read("01/02/2024")


def test_dots_put_the_day_first_and_she_says_so():
    times = Times()
    assert times.read("01.02.2024").month == 2
    assert "day, month, year" in times.notes[0]


@given(st.floats() | st.integers() | st.lists(st.sampled_from([*"0129-/.:+TZe ", "2023", "May", "pm"])).map("".join))
def test_anything_is_a_storable_time_or_a_problem(written):
    with suppress(Unusable):
        assert 1899 <= Times().read(written).astimezone(UTC).year <= 2200
