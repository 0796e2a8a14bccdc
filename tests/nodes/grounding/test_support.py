import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.grounding import check

TOWER = """Eiffel Tower

The Eiffel Tower is a wrought-iron tower in Paris. It was designed by Gustave Eiffel and completed on 31 March 1889.
It is 330 metres tall and weighs 10,100 tonnes. It had 6,318,000 visitors last season.
Maurice Koechlin drew the first sketch. Eiffel called it "a symbol of modern science".

# Visiting

Adults pay €29, children pay €7. Dogs are not allowed on the tower. Photography is allowed at the summit.

- Mon-Fri: 09:00-23:00
- Sunday: 10:00-18:00

The restaurant is closed on Mondays. The gift shop has twelve tills.

| Floor | Height | Capacity |
| Lower | 57 m | 3000 |
| Summit | 276 m | 400 |
"""


@pytest.mark.parametrize(
    "claim",
    [
        "It's 330 m high.",
        "The tower is about 1,083 feet tall.",
        "It was finished on March 31st, 1889.",
        "It was completed in March 1889 and weighs over 10,000 tonnes.",
        "It had 6.3M visitors.",
        "Yep, it opens at 10am on Sundays.",
        "On Tuesdays it's open 9am to 11pm.",
        "Tickets cost 29 euros for adults and €7 for kids.",
        "You can't bring dogs, they aren't allowed.",
        "The restaurant isn't open on Mondays.",
        "The gift shop has 12 tills.",
        "The summit is at a height of 276 m.",
        "**1889** [1]",
        "Gustave Eiffel.",
        'Eiffel called it "a symbol of modern science".',
    ],
)
def test_a_fair_paraphrase_holds_with_a_verbatim_quote(claim):
    verdict = check(claim, TOWER)
    assert verdict.supported, verdict.problem
    assert verdict.quote and verdict.quote in TOWER and verdict.score >= 0.5


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ("It's 331 m tall.", "331 m"),
        ("It's 330 feet tall.", "330 feet"),
        ("It weighs 3000 tonnes.", "3000 tonnes"),
        ("Adults pay $29.", "$29"),
        ("Adults pay €7.", "something else"),
        ("It opens at 9am on Sundays.", "9am"),
        ("The summit is at a height of 57 m.", "57 m"),
        ("It was completed on 30 March 1889.", "30 March"),
        ("It was completed on 31 March 1890.", "1890"),
        ("It had over 7 million visitors.", "7 million"),
        ("It indexes 20M docs under 200 ms.", "20M"),
        ("It was designed by Napoleon.", "Napoleon"),
        ("It was designed by Pierre Eiffel.", "Pierre"),
        ("Gustave Eiffel drew the first sketch of a bridge in Lyon.", "Lyon"),
        ('Eiffel called it "a triumph of modern science".', "triumph"),
        ("Dogs are allowed on the tower.", "otherwise"),
        ("Photography isn't allowed at the summit.", "otherwise"),
        ("The restaurant is open on Mondays.", "otherwise"),
        ("The tower is haunted by a ghost.", "does not say"),
        ("It is 330 m tall. It was destroyed in a fire.", "does not say"),
        ("", "nothing"),
    ],
)
def test_a_wrong_claim_is_told_why(claim, problem):
    verdict = check(claim, TOWER)
    assert not verdict.supported and verdict.score < 0.5
    assert problem in verdict.problem


@pytest.mark.parametrize(
    ("evidence", "right", "wrong"),
    [
        ("The bike costs 1.299,00 €.", "The bike costs €1,299.", "The bike costs €1,290."),
        ("Add ½ cup of milk.", "Add half a cup of milk.", "Add 1/4 cup of milk."),
        ("She finished third.", "She finished 3rd.", "She finished 4th."),
        ("It sold 5-7 million copies.", "It sold 5M to 7M copies.", "It sold 4M to 7M copies."),
        ("The low is -5°C.", "The low is 23°F.", "The low is 5°C."),
        ("Python 3.11.2 fixed the bug.", "The bug was fixed in 3.11.2.", "The bug was fixed in 3.11.3."),
        ("Der Turm ist 330 Meter hoch und hat drei Etagen.", "Der Turm hat 3 Etagen.", "Der Turm hat vier Etagen."),
        ("Hunde sind in dem Park nicht erlaubt.", "Hunde sind nicht erlaubt.", "Hunde sind im Park erlaubt."),
        ("Le musée est fermé le mardi et il ouvre à 9h.", "Le musée ouvre à 9h00.", "Le musée est ouvert le mardi."),
        ("埃菲尔铁塔高330米，于1889年建成。", "铁塔于1889年建成。", "铁塔于1899年建成。"),
    ],
)
def test_figures_compare_by_value_in_any_language(evidence, right, wrong):
    assert check(right, evidence).supported, check(right, evidence).problem
    assert not check(wrong, evidence).supported


def test_the_quote_from_an_endless_sentence_is_the_part_that_matters():
    evidence = "words and " * 5000 + "the ferry carries 412 passengers " + "and words " * 5000
    quote = check("The ferry carries 412 passengers.", evidence).quote
    assert "412 passengers" in quote and len(quote) <= 400 and quote in evidence


scraps = st.lists(st.sampled_from([*'019 .,:/-|$½%\n[]"²٣', "May", " m", "pm", "not ", "half ", "Ann", "万"])).map(
    "".join
)


@given(scraps | st.text(), scraps | st.text())
def test_any_text_gets_a_verdict(claim, evidence):
    verdict = check(claim, evidence)
    assert 0 <= verdict.score <= 1 and verdict.supported == (verdict.score >= 0.5) != bool(verdict.problem)
    assert verdict.quote in evidence
