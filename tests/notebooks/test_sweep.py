from io import BytesIO

import pytest

from core.errors import InputError
from notebooks import plots
from notebooks.sources import open_source, sample, save
from notebooks.sweep import tune
from tests.penny.test_snapshot import hear


async def test_the_owner_tunes_on_their_own_memory_while_she_runs(modelless, tmp_path):
    await hear(modelless.services, tmp_path, "The kayak is in Bergen.", "Lunch was soup.")
    await modelless.say("/config RECALL_SUPPORT_FLOOR 2")

    async with open_source("mine", {"Where is the kayak?": "bergen KAYAK"}) as source:
        grid = {"floors": [0.01, 0.8], "weights": {"RECALL_WORDS_WEIGHT": [0.5, 2]}}
        tuning = await tune(source, ["hi", "Is soup older than bread?"], **grid, budget=100, silence=1)

    assert [(one.recall, one.silence) for one in tuning.floor.trials] == [(1, 0.5), (1, 1), (0, 1)]
    assert tuning.changes == {"RECALL_SUPPORT_FLOOR": 0.8}
    assert modelless.services.parameters.recall_support_floor == 2
    await save(tuning.changes)
    assert modelless.services.parameters.recall_support_floor == 0.8


async def test_a_weight_that_was_turned_off_is_turned_on_again(modelless, tmp_path):
    await hear(
        modelless.services, tmp_path, "The old green kayak needs fresh paint this spring.", "Kayak paddle: shed."
    )
    for name in ("MEANING", "WORDS", "CONTEXT"):
        await modelless.say(f"/config RECALL_{name}_WEIGHT 0")
    await modelless.say("/config RELATED_MESSAGES_LIMIT 1")

    async with open_source("mine", {"Where is my kayak paddle?": "shed"}) as source:
        weights = {"RECALL_WORDS_WEIGHT": [10, 20], "RECALL_PERIOD_WEIGHT": [0]}
        tuning = await tune(source, ["hi"], floors=[], weights=weights, budget=None, silence=1)

    assert tuning.changes == {"RECALL_WORDS_WEIGHT": 10}
    assert "Recall 0% → 100%" in str(tuning)


async def test_prices_are_plotted_as_text_and_no_candidates_as_an_empty_plot(modelless, tmp_path):
    await hear(modelless.services, tmp_path, r"The kayak was $5 \or_^ $6.", "Good morning!")

    async with open_source("mine") as source:
        found, nothing = await source.explain("kayak", None), await source.explain("zeppelin", None)
        greeting = await source.explain("Good morning!", None)

    for plot in (plots.gate, plots.contributions, plots.timeline):
        for why in (found, nothing):
            plot(why).savefig(BytesIO(), dpi=20)
    assert "open" in plots.gate(found).get_suptitle()
    assert "shut" in plots.gate(nothing).get_suptitle()
    assert "shut" in plots.gate(greeting).get_suptitle()
    assert not any(one.recalled for one in greeting.candidates)


@pytest.mark.parametrize(
    ("name", "questions", "cure"),
    [
        ("yours", {}, "Choose"),
        ("locomo", {}, "data folder"),
        ("mine", {"Where is the kayak?": "Bregen"}, "Check the spelling"),
        ("mine", {"Where is the kayak?": " "}, "has no words"),
    ],
)
async def test_a_bad_choice_is_refused_with_its_cure(modelless, tmp_path, name, questions, cure):
    await hear(modelless.services, tmp_path, "The kayak is in Bergen.")

    with pytest.raises(InputError, match=cure):
        async with open_source(name, questions, data=tmp_path):
            pass


def test_the_samples_evidence_is_the_owners_own_words():
    owners = {turn["id"] for turn in sample().turns if turn["role"] == "user"}

    assert all(ids and ids <= owners for _, ids in sample().questions)
