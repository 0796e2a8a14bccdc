"""Forgetting reaches all that the verbs stored."""

from tests.penny.test_forgetting import SECRET, holding
from tests.standins.images import ImageServer
from tests.standins.mail import JmapServer, Stored


async def test_it_goes_from_the_journal_library_watches_digest_audit_and_mail(world, home, tmp_path):
    (tmp_path / f"{SECRET}.md").write_text("The vault code is flumazolin.")
    (tmp_path / "lease.md").write_text(f"# Rent\n\nThe rent is 900 pounds.\n\n# Cellar\n\nThe cellar holds {SECRET}.")
    news = world.site.article("/news", "The news", f"Miners found {SECRET} in Peru this week, and more besides.")
    shop = world.site.article("/ritzleigh", f"{SECRET} shop", "We sell rings and bracelets of every size and colour.")
    with JmapServer([Stored("Ann <ann@a.example>", "Rings", f"Your {SECRET} is at Quorndon depot.")]) as jmap:
        await world.start(LLM_API_URL="none", LOG_LEVEL="DEBUG", **jmap.settings)
        assert "Quorndon" in await world.say("any mail from Ann?")
    await world.say(f"/journal win: found {SECRET}. Lunch at Brindlewick")
    await world.do("journal", action="write", entry={"blockers": [f"no {SECRET}"], "note": "Slept at Pellworm"})
    await world.do("journal", action="write", entry="A quiet walk")
    await world.do("notify", message=f"The {SECRET} has come")
    await world.say(f"/ingest {tmp_path / SECRET}.md")
    await world.do("ingest", source=str(tmp_path / "lease.md"))
    for url in (news, shop):
        await world.do("monitor", target="page", scope=url)
    assert "flumazolin" in await world.say("what is the vault code in your library?")
    assert "flumazolin" in await world.say("Search your memory for vault code")

    shown = await world.say(f"/forget {SECRET}")
    kinds = ("Journal entries (2)", "library (1)", "Passages of documents (2)", "Watches (1)", "last saw", "digest (1)")
    assert [kind for kind in (*kinds, "audit log") if kind not in shown] == []
    await world.say("/forget yes")

    words = (SECRET[:7], "flumazolin", "brindlewick", "pellworm", "ritzleigh", "quorndon")
    assert [word for word in words if holding(home, word)] == []
    assert "quiet walk" in await world.say("/journal read")
    assert "900" in await world.say("what is the rent in your library?")
    assert [watch.scope for watch in await world.memory.watches.all()] == [news]
    world.site.article("/news", "The news", "Nothing at all has happened anywhere this week, say the papers.")
    assert not (await world.do("monitor", target="page", scope=news))["data"]["changed"]
    await world.stop()


async def test_a_file_that_she_only_sent_goes_and_one_that_is_the_owners_is_named(world, home):
    with ImageServer() as painter:
        await world.start(LLM_API_URL="none", **painter.settings)
        sent, edited = [(await world.ask(f"/draw {SECRET} {what}"))["files"][0] for what in ("ring", "crown")]
        await world.say(f"draw a {SECRET} cup and save it to a file")
        await world.say("/draw a fox")
    await world.do("produce", kind="text", prompt=SECRET, options={"verbatim": "prompt"}, output_path="notes.md")
    (home / "workspace" / edited["name"]).write_bytes(b"retouched")
    (home / "workspace" / "mine.txt").write_text(f"More on {SECRET}")

    assert sent["path"] in await world.say(f"/forget {SECRET}")
    outcome = await world.say("/forget yes")

    theirs = {edited["name"], f"a-{SECRET}-cup.png", "notes.md", "mine.txt"}
    assert {file.name for file in (home / "workspace").iterdir()} == {*theirs, "a-fox.png"}
    assert all(name in outcome for name in theirs) and sent["name"] not in outcome
    assert set(holding(home)) == {"notes.md", "mine.txt"}
    await world.stop()
