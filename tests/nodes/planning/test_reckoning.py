from datetime import date

import pytest

from nodes.planning.reckoning import reckoned


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which day is 8 August 2026?", "8 August 2026 is a Saturday."),
        ("what day of the week was July 4, 1776", "4 July 1776 was a Thursday."),
        ("What day does Christmas fall on?", "25 December 2026 is a Friday."),
        ("what’s the date 45 days from now", "19 September 2026 is a Saturday."),
        ("how many days until 1 March?", "From Wednesday 5 August 2026 to Monday 1 March 2027 is 208 days."),
        ("what day is 30 February 2026", "There is no such date in the calendar."),
        ("what day is Easter?", None),
        ("what day is the bin collection", None),
        ("how long to boil an egg", None),
    ],
)
def test_calendar_questions(question, answer):
    assert reckoned(question, date(2026, 8, 5)) == answer
