from datetime import date

import pytest

from nodes.grounding import Given, review

MUSEUM = """City Museum

The City Museum opened in 1998. An adult ticket costs $20. A child ticket costs $8.
The tower is 330 m tall. Book at https://museum.example/tickets today."""
FERRY = "Harbour ferry\n\nThe ferry leaves from Pier Nine and carries 412 passengers."
RECIPE = "Pancakes\n\nServes 4\n\n- 200 g flour\n- 2 eggs\n- 300 ml milk\n- 50 g sugar"
FORECAST = """Forecast for Oslo

The weather forecast for Oslo on Wednesday 5 August 2026: sunny, a high temperature of 24°C, a low of 13°C.

The weather forecast for Oslo on Thursday 6 August 2026: rain, a high temperature of 18°C, a low of 11°C."""
PAGES = {1: MUSEUM, 2: FERRY}
TODAY = date(2026, 8, 5)


def shown(draft, pages=PAGES, asked=""):
    result = review(draft, pages, Given(asked, TODAY))
    return result.render({number: place for place, number in enumerate(result.quotes, 1)})


@pytest.mark.parametrize("citation", ["", " [1]", " [9]", " [1][2]", " [1, 2]", "【2】", " (Source 2)"])
def test_any_citation_is_mended_to_the_page_that_says_it(citation):
    result = review(f"The ferry carries 412 passengers{citation}.", PAGES, Given())
    assert result.quotes == {2: ["The ferry leaves from Pier Nine and carries 412 passengers."]}
    assert result.render({2: 1}) == "The ferry carries 412 passengers [1]."


def test_layout_stays_while_failures_are_marked_and_the_models_source_list_goes():
    draft = (
        "Here's what I found [1]:\n\n## Prices\n- **Adult:** $20 [1]\n- **Child:** $9 [1]\n\n```\nx = a[1]\n```\n"
        "Want more? [2]\n\nSources:\n[1] City Museum, https://made.example"
    )
    assert shown(draft) == (
        "Here's what I found:\n\n## Prices\n- **Adult:** $20 [1]\n- **Child:** $9 _(unconfirmed)_\n\n"
        "```\nx = a[1]\n```\nWant more?"
    )


def test_a_table_is_checked_row_by_row():
    table = "| Ticket | Price |\n|---|---|\n| Adult | $20{} |\n| Child | $20{} |"
    assert shown(table.format("", " [1]")) == table.format(" [1]", " _(unconfirmed)_")


def test_a_sentence_may_join_two_pages():
    assert shown("The museum opened in 1998 and the ferry carries 412 passengers.").endswith("passengers [1][2].")


@pytest.mark.parametrize(
    "talk", ["Hi there!", "I couldn't find the price of parking.", "Let me know if you need more.", "Hope that helps!"]
)
def test_talk_neither_passes_nor_fails(talk):
    result = review(f"{talk} [1]", PAGES, Given())
    assert (result.passed, result.failures, result.render({})) == (0, [], talk)


@pytest.mark.parametrize(
    "draft",
    [
        "I think it costs $40.",
        "Sure, it closed in 1999!",
        "I couldn't find the hours, but parking is free for members.",
        "Did you know it closed in 1999?",
        "## It costs $40",
        "The tower is 900 m tall [1].",
        "The tower is 2,953 feet tall [1].",
    ],
)
def test_a_fact_cannot_hide_in_talk_or_lean_on_the_question(draft):
    assert review(draft, PAGES, Given("Is the tower 900 m tall?")).failures


@pytest.mark.parametrize(
    ("asked", "page", "draft", "right", "wrong"),
    [
        ("One adult and one child?", MUSEUM, "An adult is $20 and a child $8. That's {} in total.", "$28", "$29"),
        ("How much for 3 adults?", MUSEUM, "3 adult tickets at $20 cost {}.", "$60", "$70"),
        ("And kids?", MUSEUM, "An adult ticket is $20, a child ticket is $8, so {} cheaper.", "$12", "$11"),
        ("With 15% off?", MUSEUM, "With 15% off, the $20 ticket costs {}.", "$17", "$16"),
        ("How old is it?", MUSEUM, "It opened in 1998, {} years ago.", "28", "31"),
        ("Halve it", RECIPE, "- {} flour\n- 1 egg\n- 150 ml milk", "100 g", "25 g"),
        ("Make it for 6 people", RECIPE, "For 6 people, use {} flour.", "300 g", "350 g"),
        ("Which day is 8 August 2026?", MUSEUM, "8 August 2026 is a {}.", "Saturday", "Sunday"),
        ("Weather tomorrow?", FORECAST, "Tomorrow has a high of {}.", "18°C", "24°C"),
        ("Weather tomorrow?", FORECAST, "Expect rain tomorrow, with a high of {}.", "18°C", "11°C"),
        ("Wie hoch ist der Turm?", MUSEUM, "Der Turm ist {} hoch.", "330 Meter", "350 Meter"),
    ],
)
def test_what_code_can_work_out_passes_only_when_right(asked, page, draft, right, wrong):
    result = review(draft.format(right), {1: page}, Given(asked, TODAY))
    assert result.passed and not result.failures
    assert review(draft.format(wrong), {1: page}, Given(asked, TODAY)).failures


def test_a_translated_sentence_with_nothing_to_check_is_neither_passed_nor_failed():
    result = review("Es wurde 1998 eröffnet [1]. Es ist sehr schön und auch nicht teuer [1].", {1: MUSEUM}, Given())
    assert (result.translated, result.passed, result.failures) == (True, 1, [])
    assert result.render({1: 1}) == "Es wurde 1998 eröffnet [1]. Es ist sehr schön und auch nicht teuer."


def test_a_link_that_the_page_gives_stays_and_an_invented_one_goes():
    text = shown("[Book](https://museum.example/tickets) a [ticket](https://made.example) for $20.")
    assert text == "[Book](https://museum.example/tickets) a ticket for $20 [1]."


def test_a_sentence_that_ends_in_a_cited_address_is_checked():
    booking = " https://museum.example/tickets [1]"

    assert "unconfirmed" in shown(f"Dogs and llamas swim free:{booking}")
    assert review(f"Book today:{booking}", PAGES, Given()).quotes


def test_a_bare_number_elsewhere_does_not_bear_out_an_amount():
    pages = {1: "The lighthouse is 41 metres tall. It was looked after by keeper 99, who liked its height."}

    assert "unconfirmed" in shown("The lighthouse is 99 metres high [1].", pages)
    assert "unconfirmed" not in shown("The lighthouse is 41 metres high [1].", pages)
