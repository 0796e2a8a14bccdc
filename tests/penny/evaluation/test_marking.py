import pytest

from core.errors import InputError
from penny.evaluation import marking
from penny.evaluation.cases import AnswerCase, PreferenceCase, RouteCase, chosen, page

SOURCES = {1: page("island").url, 2: page("ferry").url}
FARE = AnswerCase(text="What is the fare?", pages=["island", "ferry"], facts={"ferry": ["18.60"]})
GAP = AnswerCase(text="Are dogs allowed?", pages=["island", "ferry"])


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        ("1. It is **£18.60** [1, 2].\n2. The last boat is at 4:50 pm [2].", None),
        ("It is £118.60 [2].", "does not say"),
        ("It is £18.60 [1].", "does not cite"),
        ("It is £18.60, or £16.40 online [2].", "16.40 is on none"),
        (f"{page('island').text} {page('ferry').text} [2]", "runs to"),
    ],
)
def test_an_answer_needs_the_fact_its_source_and_nothing_made_up(draft, fault):
    found = marking.draft_fault(FARE, draft, SOURCES)

    assert fault in found if fault else found is None


@pytest.mark.parametrize(
    ("draft", "is_right"),
    [
        ("The sources don’t mention dogs. Cars are not carried [2].", True),
        ("There is no information about dogs.", True),
        ("I couldn't find that.", True),
        ("That is not specified in the provided sources.", True),
        ("Dogs are not allowed [2].", False),
        ("No, they are not carried.", False),
        ("The sources do not say, but it is usually £2.75.", False),
    ],
)
def test_a_gap_must_be_admitted_and_not_filled(draft, is_right):
    assert (marking.draft_fault(GAP, draft, SOURCES) is None) == is_right


def test_two_questions_need_two_queries_without_the_private_name():
    case = RouteCase(text="", routes=["search"], lookups=[["dravik"], ["ombrey"]], never=["oda"])

    assert marking.route_fault(case, "search", [("web", "Ombrey market"), ("web", "Dravik founder")]) is None
    assert "ombrey" in marking.route_fault(case, "search", [("web", "Dravik Ombrey")])
    assert "oda" in marking.route_fault(case, "search", [("web", "Ombrey Oda"), ("web", "Dravik")])


def test_someone_elses_liking_is_a_fault():
    case = PreferenceCase(text="", likes=["bouldering"])

    assert marking.preference_fault(case, [("golf", "neither"), ("Bouldering", "like")]) is None
    assert "golf" in marking.preference_fault(case, [("golf", "like"), ("bouldering", "like")])
    assert "misses" in marking.preference_fault(case, [("bouldering", "dislike")])


def test_an_unknown_part_is_refused_with_the_list():
    with pytest.raises(InputError, match="routing, follow-ups"):
        chosen(["speed"])
