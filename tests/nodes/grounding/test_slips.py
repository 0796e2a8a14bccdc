"""The slips that small models make, each beside the true sentences that it must not be confused with."""

import pytest

from nodes.grounding import Given, review

LIGHTHOUSE = """Skerry Lighthouse

The lighthouse is 41 metres tall. It was designed by Gustave Eiffel and first lit in 1884. It stands near Oban.
The tower was built from granite shipped from Aberdeen by Thomas Reid for the Northern Board.
The keeper called it "the loneliest post on the coast". The lamp is still in use. The foghorn is no longer used.
The tower has never been damaged by storms. Visitors can climb to the gallery. The cottage was sold in 1960.

It is open from 10am to 5pm, closed on Mondays. Under-fives go free. Dogs are not allowed. Picnics are allowed.

Our ferry also calls at Mallaig, where Henri Laurent runs the shop."""
TOLD = "You told me on Monday 3 August 2026\nMy NAS is a Synology DS920 and I keep it in the attic."


def checked(draft, page=LIGHTHOUSE, asked=""):
    return review(draft, {1: page}, Given(asked))


def holds(draft, page=LIGHTHOUSE, asked=""):
    result = checked(draft, page, asked)
    return result.passed > 0 and not result.failures


@pytest.mark.parametrize(
    "prices",
    [
        "Tickets cost £12.50 for adults and £6 for children.",
        "An adult ticket costs £12.50. A child ticket costs £6.",
        "Admission: adult £12.50, child £6.",
        "Adult £12.50 Child £6",
        "Adults pay £12.50 and children £6.",
        "Entry is £12.50 for adults (£6 for children).",
        "Prices\n\n- Adult: £12.50\n- Child: £6",
        "| Ticket | Price |\n| Adult | £12.50 |\n| Child | £6 |",
        "| Adult | £12.50 |\n| Child | £6 |",
        "| Adult | Child |\n| £12.50 | £6 |",
    ],
)
@pytest.mark.parametrize(
    "draft",
    [
        "Adults pay {} and children pay {} [1].",
        "Tickets for Skerry Lighthouse are {} for adults, {} for kids [1].",
        "Adults {} / children {}",
    ],
)
def test_a_figure_belongs_to_its_nearest_label(prices, draft):
    page = f"Skerry Lighthouse\n\n{prices}"
    assert holds(draft.format("£12.50", "£6"), page)
    assert not holds(draft.format("£6", "£12.50"), page)


@pytest.mark.parametrize("draft", ["Children pay {}.", "Child tickets cost {}."])
@pytest.mark.parametrize(
    "prices", ["Tickets cost £12.50 for adults and £6 for children.", "Tickets\nAdults pay £12.50 and children £6."]
)
def test_a_word_that_two_prices_share_labels_neither(prices, draft):
    assert holds(draft.format("£6"), prices)
    assert not holds(draft.format("£12.50"), prices)


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        ("Are dogs allowed at the lighthouse?", "No, they aren't!", "Yes, they are!"),
        ("It opened in 1884.\nThanks. Are dogs allowed?", "Nope.", "Yep."),
        ("can I bring my dog", "Sadly not.", "Yes, you can!"),
        ("Are dogs allowed?", "Definitely not.", "Sure, they are!"),
        ("Are picnics allowed?", "Yes!", "No."),
        ("Is it open on Mondays?", "No.", "Yes."),
        ("Is the lighthouse 90 metres tall?", "No.", "Yes."),
        ("Is there a restaurant at the lighthouse?", "I couldn't find that.", "Yes."),
    ],
)
def test_a_bare_yes_or_no_is_checked_against_the_question(asked, right, wrong):
    assert holds(f"{right} The lighthouse is 41 metres tall [1].", asked=asked)
    [failure] = checked(f"{wrong} The lighthouse is 41 metres tall [1].", asked=asked).failures
    assert failure.sentence == wrong


def test_a_right_no_cites_the_page_and_a_wrong_yes_cannot_lean_on_another_fact():
    assert checked("No.", asked="Are dogs allowed?").quotes == {1: ["Dogs are not allowed."]}
    assert not holds("Yes, and the lighthouse is 41 metres tall.", asked="Are dogs allowed?")
    assert checked("No.", asked="Is there a restaurant?").failures


@pytest.mark.parametrize(
    "asked", ["Can you look up its height?", "Should I go?", "How tall is it?", "Do I need boots?"]
)
def test_a_yes_to_a_request_or_for_advice_asserts_nothing(asked):
    assert holds("Yes! The lighthouse is 41 metres tall [1].", asked=asked)


@pytest.mark.parametrize(
    "draft",
    [
        "It was designed by Henri Dupont and first lit in 1884.",
        "It was designed by Henri Laurent and first lit in 1884.",
        "Henri Dupont designed the lighthouse.",
        "The lighthouse stands near Glasgow.",
        "The lighthouse stands near Mallaig.",
        "The tower was built from granite shipped from Dundee by Thomas Reid for the Northern Board.",
        "The tower was built from granite shipped from Mallaig by Thomas Reid for the Northern Board.",
        'The keeper called it "the finest post on the coast".',
        "The keeper called it 'the finest post on the coast'.",
        "The keeper called it ‘the finest post on the coast’.",
        'The keeper called it "pure hell".',
        "It was not designed by Gustave Eiffel.",
        "The lighthouse is not 41 metres tall.",
        "The cottage was never sold.",
        "The lamp is no longer in use.",
        "Visitors can no longer climb to the gallery.",
        "The foghorn is still used.",
        "The tower has been damaged by storms.",
        "The lighthouse is 41 metres tall and is haunted by a ghost.",
        "The lighthouse is 41 metres tall and has a rooftop restaurant.",
        "It was designed by Gustave Eiffel, who later drowned at sea.",
        "It was first lit in 1884 after a shipwreck killed many sailors.",
        "It's open every day from 10am to 5pm.",
        "It's open 10 to 6 every day except Monday.",
        "It's open 10 to 5 every day except Tuesday.",
        "Little ones under six get in free.",
        "Bring £5 for parking.",
        "Take the train to Glasgow.",
        "Bring your pet, dogs are allowed.",
        "Wear boots because the path is flooded.",
    ],
)
def test_one_wrong_part_fails_a_sentence_whose_other_words_match(draft):
    assert checked(draft).failures


@pytest.mark.parametrize(
    "draft",
    [
        "Gustave Eiffel designed it, and it was first lit in 1884.",
        "The foghorn isn't used any more.",
        "Storms have never damaged the tower.",
        "The lamp is still used.",
        "The keeper's name for it was 'the loneliest post on the coast'.",
        "Little ones under five get in free.",
        "Kids under 5 are free.",
        "It's open 10 to 5 every day except Monday [1].",
        "It's open 10-5, Tuesday to Sunday.",
        "The lighthouse is 41 metres tall, so wear comfortable shoes.",
        "It stands near Oban, so it's worth taking a warm coat.",
        "The lighthouse is 41 metres tall, which is pretty impressive!",
    ],
)
def test_a_true_sentence_holds_in_other_words(draft):
    assert holds(draft), checked(draft).failures


def test_a_recipe_feeds_as_many_as_it_serves():
    assert holds("Feeds four!", "Pancakes\n\nThis recipe serves 4 people.")
    assert not holds("Feeds six!", "Pancakes\n\nThis recipe serves 4 people.")


@pytest.mark.parametrize("advice", ["Take an umbrella!", "Don't forget a coat.", "You might want to pack sunscreen."])
def test_advice_neither_passes_nor_fails(advice):
    result = checked(advice)
    assert (result.passed, result.failures) == (0, [])


@pytest.mark.parametrize(
    "draft",
    [
        "You told me on 3 August that your NAS is a Synology DS920 [1].",
        "You said you keep it in the attic [1].",
        "On Monday 3 August 2026 you told me it's in the attic [1].",
        "You mentioned that it's a Synology [1].",
    ],
)
def test_the_owners_message_is_quoted_and_not_its_date(draft):
    result = checked(draft, TOLD)
    assert not result.failures and result.quotes == {1: [TOLD.splitlines()[1]]}


@pytest.mark.parametrize(
    "draft",
    [
        "Your NAS is a QNAP [1].",
        "Your NAS is a Synology DS220 [1].",
        "You told me on 4 August that your NAS is a Synology DS920 [1].",
        "You told me on 3 August that you keep your NAS in the garage [1].",
    ],
)
def test_the_owner_is_not_misquoted(draft):
    assert checked(draft, TOLD).failures
