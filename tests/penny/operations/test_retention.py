"""Old records go, the file stops growing, and what is kept can still be forgotten."""

from sqlalchemy import func, select, text

from core.parameters import Parameters
from memory.forgetting import Needle
from memory.forgetting.store import Eraser
from memory.retention import Retention
from memory.schema import KnowledgeRow, LedgerRow, MessageRow, ModelCallRow, PageRow, RunRow, ThoughtRow
from memory.schema.audit import AuditRow
from memory.schema.thoughts import ImageRow
from memory.schema.usage import UsageRow
from memory.stores import open_memory

SHORT = Parameters.parse({"RUN_LOG_DAYS": "30", "LEDGER_DAYS": "60", "AUDIT_DAYS": "60", "USAGE_DAYS": "60"})


def run(name, now, graph="thinking"):
    return RunRow(id=name, graph=graph, started=now, finished=now, outcome="done", trace={"route": "search"})


def page(run_id, now, url="https://a.example/"):
    words = {"title": url, "structured": "", "text": "Words of a page. " * 2000}
    return PageRow(run_id=run_id, origin="web", time=now, kind="page", url=url, **words)


def call(run_id, now, verb="recall"):
    same = {"route": "api", "chooser": "owner", "approved": False, "ending": "success", "seconds": 0, "error": ""}
    return AuditRow(time=now, run_id=run_id, verb=verb, action="Look. " * 300, **same)


def sent(run_id, now):
    return LedgerRow(run_id=run_id, time=now, host="a.example", purpose="search", sent="a query " * 300)


async def add(memory, *rows):
    def one_by_one(session):
        for row in rows:
            session.add(row)
            session.flush()

    await memory.database.run(one_by_one)


async def count(memory, table):
    return await memory.database.run(lambda session: session.scalar(select(func.count()).select_from(table)))


async def test_over_a_year_the_file_stops_growing_and_space_that_is_not_needed_is_given_back(configure, clock, home):
    async with open_memory(configure(), {}, clock) as memory:
        retention, pages = Retention(memory.database, clock), []
        for number in range(24):
            name, now = str(number), clock.now()
            said = {"purpose": "plan", "model": "m", "messages": [], "thinking": "", "outcome": "ok", "error": ""}
            await add(
                memory,
                run(name, now, "verb"),
                *(row for owner in (name, None) for row in (page(owner, now), sent(owner, now), call(owner, now))),
                *(
                    ModelCallRow(run_id=owner, time=now, response="x" * 9000, seconds=1, **said)
                    for owner in (name, None)
                ),
                UsageRow(time=now, role="chat", model="m" * 4000, provider="", elsewhere=""),
                ImageRow(url=f"https://a.example/{name}.png", time=now, width=1, data=bytes(9000)),
            )
            clock.advance(days=15)
            await retention.expire(SHORT)
            pages.append(await memory.database.run(lambda session: session.scalar(text("PRAGMA page_count"))))
        assert pages[0] < pages[7] and pages[-1] <= pages[7] + 2
        assert [await count(memory, table) for table in (PageRow, LedgerRow, AuditRow, RunRow)] == [4, 8, 8, 4]

        await add(memory, *(page(None, clock.now()) for _ in range(150)))
        clock.advance(days=61)
        await retention.expire(SHORT)
        await retention.give_back()
        assert sum(file.stat().st_size for file in home.glob("penny.db*")) < 1_000_000


async def test_years_on_forgetting_still_finds_what_was_derived(modelless):
    memory, now = modelless.memory, modelless.clock.now()
    url, picture = "https://a.example/mines", "https://a.example/mine.png"
    same = {"channel": "api", "role": "assistant", "origin": "penny", "kind": "chat", "time": now}
    await add(
        memory,
        *(run(name, now) for name in ("sent", "waiting")),
        RunRow(id="unfinished", graph="test", started=now),
        *(page(name, now, address) for name in ("sent", "waiting") for address in (url, "https://b.example/")),
        KnowledgeRow(origin="web", url=url, title="Mines", summary="They are deep.", time=now),
        ThoughtRow(origin="penny", title="Zarquonite", text="It glows.", time=now, run_id="sent", shared=now),
        ThoughtRow(origin="penny", title="Herons", text="They wade.", time=now, run_id="waiting", image=picture),
        ImageRow(url=picture, time=now, width=1, data=b"picture"),
        MessageRow(text="A list of what I know.", run_id="listing", **same),
        call("listing", now),
    )
    await modelless.say("/mute")
    await modelless.wait(days=800)

    assert not await memory.runs.trace("sent") and await memory.runs.trace("waiting")
    assert (await modelless.api.get("/api/runs/sent")).status_code == 404
    listed = {each.id for each in (await memory.runs.listed(None, None, 50)).rows}
    assert "sent" not in listed and {"waiting", "unfinished"} <= listed
    assert sum(bool(each.text) for each in (await memory.pages.get(range(9))).values()) == 2
    assert await memory.images.get(picture)

    eraser = Eraser(memory.database, modelless.clock)
    await eraser.erase(await eraser.find(Needle("zarquonite")))
    assert not await count(memory, KnowledgeRow)
    assert "A list of what I know." not in str(await modelless.history())
