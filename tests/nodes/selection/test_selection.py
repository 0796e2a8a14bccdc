from hypothesis import given
from hypothesis import strategies as st

from core.models import count_tokens
from nodes.selection.packing import pack
from nodes.selection.ranking import by_keywords
from nodes.selection.splitting import split

TABLE = "| Day | Opens |\n| Monday | 09:00 |\n| Sunday | 11:00 |"


def best(content, topic, chars):
    pieces = split(1, content)
    order = (-by_keywords(topic, pieces)).argsort()
    return [passage.text for passage in pack((pieces[index] for index in order), topic, 0, chars)]


def test_a_table_stays_whole_with_its_heading():
    assert best(f"We sell tea. We also sell cake.\n\n# Hours\n\n{TABLE}", "Sunday hours", 70) == [f"Hours\n{TABLE}"]


def test_of_a_table_past_the_budget_the_head_and_the_asked_row_are_kept():
    rows = "\n".join(f"| Station {n} | {n}:00 |" for n in range(500))

    [text] = best(f"| Stop | Leaves |\n{rows}\n| Thurso | 23:59 |", "Thurso", 60)

    assert text.startswith("| Stop | Leaves |\n") and "| Thurso | 23:59 |" in text


def test_a_sentence_is_found_through_its_paragraph():
    content = "The Orrin bridge is old. It opened in 1901.\n\nThe Skerry light is older. It opened in 1874."

    assert best(content, "When was Skerry opened?", 20) == ["It opened in 1874."]


@given(st.text("ab .\n|-#語", min_size=1, max_size=3000), st.integers(40, 600), st.integers(20, 200))
def test_no_page_overruns_the_budget(content, chars, tokens):
    passages = pack(split(1, content), "ab", 0, chars, tokens)

    assert len(" ".join(passage.text for passage in passages)) <= chars
    assert sum(count_tokens(passage.text) for passage in passages) <= tokens
