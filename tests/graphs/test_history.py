"""From a conversation to what she knows, through her API. The details are in tests/nodes/history."""

from tests.household import plan
from tests.nodes.history.learning import Learning, note

TALL = "The Skerry lighthouse is 41 metres tall."


async def test_a_conversation_leaves_a_summary_a_fact_and_a_like(penny):
    penny.publish("Skerry lighthouse", f"{TALL} It was built in 1874 by the engineer Morag Innes.")
    penny.model.queue(plan("search", "Skerry lighthouse height tall"), f"{TALL} [1]", plan("chat"), "Lovely.")
    await penny.say("How tall is the Skerry lighthouse?")
    await penny.say(said := "I live in Oban and I love lighthouses.")
    past = Learning(penny.services, penny.model, penny.clock)
    past.summary, past.readings[said] = TALL, ([note("I live in Oban")], {"lighthouses": "like"})

    response = await penny.api.post("/api/run/history")

    assert "Went through 1 page and 2 messages. Learned 1 fact and 1 opinion." in response.text
    known = await penny.say("/memory")
    assert f"- I live in Oban (5 Aug 2026). You said: “{said}”" in known
    assert "- lighthouses (5 Aug 2026)" in known and TALL in known
