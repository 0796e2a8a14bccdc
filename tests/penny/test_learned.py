"""The commands by which the owner sees and steers what she knows. No model is there."""


async def test_likes_are_counted_numbered_and_overturned(modelless):
    say = modelless.say
    assert "nothing that you like" in await say("/like")
    for topic in ("coffee", "coffee grinders", "*tea*", "Coffee!"):
        await say(f"/like {topic}")
    assert await say("/like") == (
        "You like:\n\n1. coffee (2 mentions)\n2. \\*tea\\* (1 mention)\n3. coffee grinders (1 mention)"
    )
    assert len(await modelless.memory.preferences.listed("like", min_mentions=5)) == 3

    assert await say("/dislike coffee") == "Noted: you dislike coffee. That replaces your like of coffee."
    assert await say("/dislike") == "You dislike:\n\n1. coffee (1 mention)"
    assert "1. \\*tea\\* (1 mention)\n2. coffee grinders" in await say("/like")
    assert "200 characters" in await say("/like " + "very " * 50)


async def test_a_like_is_removed_by_number_or_words_and_she_asks_when_several_match(modelless):
    say = modelless.say
    for topic in ("1984", "jazz piano", "jazz guitar", "rowing"):
        await say(f"/like {topic}")

    asked = await say("/unlike jazz")
    assert "`/unlike 2`: jazz guitar" in asked and "`/unlike 3`: jazz piano" in asked
    assert (await say("/unlike 2")).startswith("Removed: jazz guitar.")
    assert (await say("/unlike pianos")).startswith("Removed: jazz piano.")
    for miss in ("0", "7", "golf", "9" * 100):
        assert "from 1 to 2" in await say(f"/unlike {miss}")
    assert await say("/unlike 1984") == "Removed: 1984.\n\nYou like:\n\n1. rowing (1 mention)"
    assert "nothing that you dislike" in await say("/undislike 1")


async def test_a_remembered_fact_is_kept_once_and_corrected_with_dates(modelless):
    say = modelless.say
    assert await say("/remember that my NAS is a Synology") == "Remembered: my NAS is a Synology."
    assert "already" in await say("/remember My NAS is a Synology.")
    modelless.clock.advance(days=2)
    assert "replaces “my NAS is a Synology”" in await say("/remember my NAS is a QNAP")

    assert await say("/memory") == "**Facts**\n\n- my NAS is a QNAP (7 Aug 2026). You said: “my NAS is a QNAP”"
    assert "Synology (5 Aug 2026, replaced 7 Aug 2026)" in await say("/memory nas")
    assert all(fact.message_id for fact in await modelless.memory.facts.all())
    assert "Say what" in await say("/remember #home")
    assert "2,000" in await say("/remember " + "word " * 500)


async def test_decisions_have_reasons_and_projects(modelless):
    say = modelless.say
    assert await say("/decide #Shop use Postgres because we need [JSON]") == (
        "Decided: use Postgres, because we need \\[JSON\\] (#shop)."
    )
    await say("/decide paint the door green")
    await say("/like green tea")
    assert "Postgres" in (shop := await say("/memory #shop")) and "green" not in shop
    assert "tea" not in await say("/memory decisions green")
    assert "You said: “/like green tea”" in await say("/memory likes")
    assert "nothing that matches" in await say("/memory #garden")

    assert "replaces “use Postgres”" in await say("/decide use SQLite instead of Postgres #shop")
    assert "Say what" in await say("/decide because it is late")


async def test_the_overview_is_bounded(modelless):
    for number in range(8):
        await modelless.say(f"/remember locker {number} holds {'socks ' * 300}")
    overview = await modelless.say("/memory")
    assert "And 3 more" in overview and len(overview) < 2500
