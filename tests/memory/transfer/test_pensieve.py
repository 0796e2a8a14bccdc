"""Moving from MyPensieve."""

import json

import pytest

from memory.schema import FactRow
from nodes.personas import Personas
from penny.loadouts import bring_loadouts

T, LATER = "2026-04-12T05:38:19.188Z", "2026-04-20T09:00:00.000Z"
OF = {"session_id": "s", "project": "cli/home-ada-shop", "timestamp": T}
CONFIG = {
    "operator": {"name": "Ada", "timezone": "Asia/Kolkata"},
    "agent_persona": {"name": "Jarvis", "identity_prompt": "Be dry."},
}


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def thread(number, title, status):
    messages = [{"timestamp": T, "role": "system", "content": "Two offers so far."}]
    times = {"created_at": T, "updated_at": LATER}
    return {"id": f"t-{number}", "project": "default", "title": title, "status": status, "messages": messages} | times


@pytest.fixture
def pensieve(tmp_path):
    project = (folder := tmp_path / ".mypensieve") / "projects/cli/home-ada-shop"
    write(
        project / "decisions.jsonl",
        OF | {"id": "d-2", "timestamp": LATER, "content": "Use Postgres because of JSON.", "supersedes": "d-1"},
        OF | {"id": "d-1", "content": "Use SQLite", "source": "manual"},
        OF | {"id": "d-3", "content": None},
    )
    write(project / "threads.jsonl", thread(1, "A new roof", "open"), thread(2, "The boiler", "stale"))
    write(
        project / "persona-deltas.jsonl",
        {"id": "pd-1", "timestamp": T, "field": "communication_style", "delta_type": "add", "content": "Likes lists"},
        {"id": "pd-2", "timestamp": T, "field": "tools", "delta_type": "add", "content": "Edits in Helix"},
    )
    write(project / "daily-logs.jsonl", OF | {"date": "2026-04-12", "wins": ["shipped"], "mood_score": 4, "digest": {}})
    write(folder / ".secrets/telegram.json", {"role": "user", "time": T, "text": "a token"})
    (folder / "config.json").write_text(json.dumps(CONFIG, indent=2))
    return folder


async def test_someone_who_moves_finds_their_decisions_journal_and_persona(modelless, pensieve):
    report = (await modelless.api.post("/api/import", json={"path": str(pensieve)})).text

    assert "decisions.jsonl, line 3: it has no text" in report and "penny persona switch pensieve" in report
    decisions = await modelless.say("/memory decisions #home-ada-shop")
    assert "Use Postgres, because of JSON" in decisions and "SQLite" not in decisions
    assert "Postgres" in await modelless.say("What did we decide about Postgres?")
    assert "shipped" in await modelless.say("/journal read 2026-04-12")
    assert "You're Ada and it's 15:30 (Asia/Kolkata)" in await modelless.say("/profile")
    assert "Jarvis" in await modelless.say("/persona pensieve")


async def test_each_record_comes_once_and_as_what_it_is(here, pensieve):
    await here.bring(pensieve)

    assert (await here.bring(pensieve)).added == 0
    assert (await here.bring(next(pensieve.rglob("threads.jsonl")))).already_there == 2
    assert [(row.kind, row.text, row.origin, bool(row.ended)) for row in await here.rows(FactRow)] == [
        ("decision", "Use Postgres", "penny", False),
        ("decision", "Use SQLite", "owner", True),
        ("thread", "A new roof: Two offers so far.", "penny", False),
        ("thread", "The boiler: Two offers so far.", "penny", True),
        ("insight", "Likes lists", "penny", False),
        ("fact", "Edits in Helix", "penny", False),
    ]
    assert await here.texts() == []


async def test_sessions_give_what_was_said_and_nothing_of_the_tools(here, tmp_path):
    def event(role, *content):
        return {
            "type": "message",
            "id": role,
            "parentId": None,
            "timestamp": T,
            "message": {"role": role, "content": content},
        }

    write(
        tmp_path / "sessions/--home-ada--/2026-04-12T05-38-19-188Z_1.jsonl",
        {"type": "session", "version": 3, "id": "1", "timestamp": T, "cwd": "/home/ada"},
        {"type": "model_change", "id": "m", "parentId": None, "timestamp": T},
        event("user", {"type": "text", "text": "Which port?"}),
        event("assistant", {"type": "toolCall", "name": "read"}),
        event("toolResult", {"type": "text", "text": "PORT=80"}),
        event("assistant", {"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Port 80."}),
    )

    imported = await here.bring(tmp_path / "sessions")

    question, answer = await here.rows()
    assert (question.text, answer.text, answer.reply_to) == ("Which port?", "Port 80.", question.id)
    assert not imported.problems


async def test_plain_messages_with_the_same_keys_stay_messages(here):
    await here.bring(
        [{"id": "d-1", "session_id": "s", "type": "x", "parentId": 0, "role": "user", "time": T, "text": "Hi"}]
    )

    assert await here.texts() == ["Hi"]


def test_a_loadout_that_cannot_come_is_named_and_the_others_do(pensieve, home):
    personas = Personas(home)
    personas.create("work", "Mine.")
    for name, prompt in {"focus": "Terse.", "work": "Theirs.", "long": "word " * 2000, "broken": ""}.items():
        write(pensieve / f"loadouts/{name}/meta.json", {"name": name, "identity_prompt": prompt})

    broken, focus, long = bring_loadouts(pensieve, personas)

    assert "no JSON with" in broken and "switch focus" in focus and "Cut its" in long
    assert (personas.get("work").voice, personas.get("focus").front.name) == ("Mine.", "Penny")
    assert personas.active_name() == "default"
