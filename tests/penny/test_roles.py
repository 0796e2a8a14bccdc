"""A model for each role, and what each has used, as the owner meets them."""

from memory.schema import FactRow
from penny.operations.retention import expire_if_due
from penny.scheduler import left_today
from tests.household import plan
from tests.nodes.history.learning import Learning, note
from tests.standins.model import streamed
from tests.standins.providers import Anthropic, OpenAI


async def test_cloud_roles_work_without_private_words_and_are_accounted_for(world):
    with OpenAI("gpt-4.1-mini") as openai, Anthropic("claude-haiku-4-5") as anthropic:
        await world.start(
            **openai.settings | anthropic.settings,
            LLM_HISTORY_MODEL="openai/gpt-4.1-mini",
            LLM_THINKING_MODEL="anthropic/claude-haiku-4-5",
            LLM_PRICES="openai/GPT-4.1-mini=1000/4000",
            TZ="Asia/Kathmandu",
        )
        try:
            await world.say("/private I live with gout.")
            [private] = [message for message in await world.history() if message["role"] == "user"]
            fact = FactRow(
                kind="fact", text="I live with gout", subject="gout", quote="", origin="owner", time=world.clock.now()
            )
            fact.message_id = private["id"]
            await world.memory.database.run(lambda session: session.add(fact))
            world.clock.advance(hours=8, minutes=15)  # Midnight there.
            world.model.queue(plan("chat"), streamed({"content": "Lovely."}))
            await world.say(said := "I live in Oban and I love lighthouses.")
            Learning(world.services, openai, world.clock).readings[said] = ([note("I live in Oban")], {})
            assert "Learned 1 fact" in await world.run("history")
            await world.say("/like tide pools")
            await world.run("thinking")

            assert "Oban" in str(openai.chats) and "tide pools" in str(anthropic.chats)
            assert "gout" in str(world.model.chats) and "gout" not in str(openai.chats + anthropic.chats)
            spent = len(openai.chats + anthropic.chats)
            assert (await left_today(world.services))["model calls"] == 300 - spent
            assert f"History: gpt-4.1-mini on OpenAI at {openai.host}" in await world.say("/model")
            here, _ = (await world.say("/privacy")).split("**Sent to servers on this machine**")
            assert f"thinking: claude-haiku-4-5 on Anthropic at {anthropic.host}" in here
            hosts = (await world.api.get("/api/ledger")).json()["hosts"]
            assert {host["host"] for host in hosts if not host["here"]} == {openai.host, anthropic.host}

            await world.say("/test /private Hello there")
            used = (await world.api.get("/api/usage")).json()["usage"]
            assert [(each["day"], each["role"]) for each in used] == [
                ("2026-08-06", "chat"),
                ("2026-08-06", "history"),
                ("2026-08-06", "thinking"),
                ("2026-08-05", "chat"),
            ]
            assert sum(each["calls"] for each in used) == spent + len(world.model.chats)
            history = used[1]
            assert history["cost"] == (history["prompt_tokens"] + 4 * history["reply_tokens"]) / 1000 > 0
            told = await world.say("/usage")
            assert f"history (gpt-4.1-mini): {history['prompt_tokens']:,} in, {history['reply_tokens']} out" in told
            assert "No price is set for claude-haiku-4-5, test-model." in told
            assert "no count for 1 call to test-model" in told
            assert "Wed 5 Aug" in told and "Wed 5 Aug" not in await world.say("/usage 1")
            assert "from 1 to 3,660" in await world.say("/usage week")

            world.clock.advance(days=100)
            await expire_if_due(world.services)
            assert (await world.api.get("/api/usage", params={"days": 200})).json()["usage"] == used
        finally:
            await world.stop()
