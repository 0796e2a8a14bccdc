import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from core.models import Prompt, Turn, count_tokens, hub
from core.models.prompt import fit, size

TEXTS = st.builds(lambda text, times: text * times, st.text(max_size=20), st.integers(1, 60))
TURNS = st.builds(Turn, st.sampled_from(["user", "assistant"]), TEXTS)


@given(st.builds(Prompt, TEXTS, st.lists(TURNS, max_size=6), TEXTS), st.integers(256, 2000))
def test_any_prompt_fits_and_its_roles_alternate(prompt, budget):
    messages = fit(prompt, budget)
    roles = [message["role"] for message in messages if message["role"] != "system"]
    assert size(messages) <= budget
    assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]


def test_the_oldest_exchanges_go_first_and_a_huge_message_does_not_take_the_rest_along():
    history = [Turn(role, f"{role} {n}") for n in range(300) for role in ("user", "assistant")]
    history += [Turn("user", "<p>Error</p>" * 20_000), Turn("assistant", "Oh.")]
    said = [message["content"] for message in fit(Prompt("Penny", history, "And?"), 3600)]
    assert "user 299" in said and "user 0" not in said and said[-2:] == ["Oh.", "And?"]


@pytest.mark.parametrize(
    "text",
    [
        "The committee met on Tuesday, and agreed that the harbour should be dredged before winter.",
        "Die Straßenbahn fährt sonntags nur bis zum Hauptbahnhof.",
        "1,299.00 + 48213 = 49,512",
        "for (i = 0; i < n; i++) { total += rows[i]; }",
        "东京是日本的首都。",
    ],
)
def test_the_estimate_is_a_little_above_a_real_count(real_embedder, text):
    tokenizer = Tokenizer.from_file(str(hub.cached(hub.HubFile(real_embedder, "tokenizer.json"))))
    tokenizer.no_padding()
    real = len(tokenizer.encode(text)) - 2
    assert real <= count_tokens(text) <= 2 * real
