"""Each of the doctor's checks, well and unwell."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from core.errors import SearchError
from memory.database import NewerError
from penny.operations.backups.shelf import name_for
from penny.operations.doctor import configuration, examine, folder, storage
from penny.operations.probes import Outings, bounded, try_channel, try_model, try_search
from tests.channels.conftest import STAND_INS, stand_in
from tests.daemon import run
from tests.household import _migrated
from tests.standins.model import ModelServer, error
from tests.standins.server import Response, StandIn

GREEN = {"colour": "green"}


def by_name(findings):
    assert all(bool(finding.cure) == (finding.status != "ok") for finding in findings)
    return {finding.name: finding for finding in findings}


def statuses(findings):
    return {name: finding.status for name, finding in by_name(findings).items()}


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def alter(home, script):
    with closing(sqlite3.connect(home / "penny.db")) as database:
        database.executescript(script)


async def test_she_is_examined_running_and_stopped_and_then_with_each_kind_of_damage(penny, configure, home, clock):
    await penny.say("/profile Ada, London")
    await penny.say("hello there")
    penny.model.script, penny.model.window = lambda _: GREEN, 16_384
    penny.publish("Weather", "Rain.")
    settings = configure(**penny.settings, LLM_EMBEDDING_MODEL="embed", LLM_VISION_MODEL="sees")

    found = by_name(await examine(clock))
    assert {finding.status for finding in found.values()} == {"ok"}
    assert found.keys() >= {"database", "indexes", "messages", "model output", "embedder", "vision", "search searxng"}
    assert "She answers at" in found["running"].detail
    assert [row.sent for row in await penny.memory.ledger.latest(clock.now(), 5)] == ["weather"]

    await penny.services.indexes.catch_up()
    await penny.stop()
    before = files_in(home)
    assert "not running" in by_name(await examine(clock))["running"].detail
    assert files_in(home) == before

    def after(script):
        (home / "penny.db").write_bytes(before[home / "penny.db"])
        alter(home, script)
        return statuses(storage.examine(settings, clock.now() + timedelta(hours=2)))

    well = {"database": "ok", "indexes": "ok", "messages": "ok"}
    assert after("UPDATE messages SET text = 'not indexed yet'") == well
    for script in (
        "DELETE FROM index_messages_words",
        "DELETE FROM index_entries",
        "DROP TABLE index_facts_words_data",
    ):
        assert after(script) == well | {"indexes": "fail"}
    assert after("UPDATE index_entries SET stage = 'published'") == well | {"indexes": "warn"}
    assert after("INSERT INTO inbox (message_id, attempts) VALUES (1, 0)") == well | {"messages": "warn"}
    assert after("INSERT INTO outbox VALUES (999)") == {"database": "fail"}
    with pytest.raises(NewerError):
        after("UPDATE alembic_version SET version_num = 'future'")
    assert after("DELETE FROM alembic_version") == {"database": "warn"}

    after("")
    ages = [statuses(folder.backups(settings, clock.now() + timedelta(days)))["backups"] for days in (2, 3, 7, 8)]
    assert ages == ["ok", "warn", "warn", "fail"]


@pytest.mark.parametrize("start", [0, 40_960])
async def test_a_damaged_database_and_a_bad_setting_stop_no_other_check(start, home, monkeypatch, clock):
    whole = await asyncio.to_thread(_migrated)
    home.mkdir(mode=0o700)
    (home / "penny.db").write_bytes(whole[:start] + b"\xff" * 8192 + whole[start + 8192 :])
    monkeypatch.setenv("BROWSER_PORT", "sk-secret-value")
    monkeypatch.setenv("BRAVE_API_KEY", "sk-secret-key")
    (home / "logs").mkdir()
    (home / "logs/penny.log").write_text(f"{clock.now():%F %T},000 - web - ERROR - It refused sk-secret-key\n")
    findings = await examine(clock)
    assert "It refused" in by_name(findings)["errors"].detail
    assert statuses(findings).items() >= {"settings": "fail", "database": "fail", "services": "warn"}.items()
    assert by_name(findings)["disk"] and "BROWSER_PORT" in findings[0].detail and "sk-secret" not in str(findings)


async def test_a_new_home_is_no_failure_and_nothing_is_made_or_downloaded(home, configure, clock, tmp_path):
    configure(EMBEDDING_ONNX_MODEL="some/embedder", HF_HUB_CACHE=tmp_path / "hub", LLM_API_URL="none")
    found = statuses(await examine(clock))
    assert found.items() >= {"database": "ok", "backups": "ok", "model": "warn", "embedder": "warn"}.items()
    assert "fail" not in found.values() and not list(tmp_path.iterdir())


async def test_each_role_with_a_model_of_its_own_is_tried(configure, clock, home):
    (home / "council").mkdir(parents=True)
    (home / "council" / "critic.md").write_text("---\nmodel: absent\n---\n")
    with ModelServer("ollama", models=("chat", "small"), script=lambda _: GREEN) as ollama:
        roles = {"LLM_HISTORY_MODEL": "small", "LLM_EMBEDDING_MODEL": "embed", "LLM_VISION_MODEL": "sees"}
        configure(LLM_API_URL=ollama.url, LLM_MODEL="chat", **roles)
        found = by_name(await examine(clock))
    assert found["history model"].status == "ok" and "thinking model" not in found
    assert (found["critic model"].status, found["critic model"].cure) == ("fail", "Run: ollama pull absent")
    assert found["embedder"].status == found["vision"].status == "fail"
    assert "4,096" in found["model window"].detail and "OLLAMA_CONTEXT_LENGTH" in found["model window"].cure


async def test_a_model_that_is_unfit_refuses_or_is_gone(configure):
    with ModelServer(window=8192) as server:
        settings = configure(LLM_API_URL=server.url, LLM_API_KEY="sk-my-own-key")
        [prose] = await try_model(settings)
        server.queue(error(400, "response_format is not supported"), GREEN)
        assert statuses(await try_model(settings)) == {"model": "ok", "model window": "ok", "model output": "warn"}
        server.key = "another"
        [refused] = await try_model(settings)
    [gone] = await try_model(settings)
    assert prose.status == refused.status == gone.status == "fail" and "not the JSON" in prose.detail
    assert "LLM_API_KEY" in refused.cure and "sk-my" not in str(refused) and "cannot be reached" in gone.detail


async def test_each_search_backend_is_tried_by_itself(world, configure):
    settings = configure(SEARCH_BACKENDS="searxng,browser", SEARXNG_URL=world.searxng.url)
    assert statuses(await try_search(settings)) == {"search searxng": "warn", "search browser": "warn"}
    world.searxng.json_enabled = False
    [refused, _] = await try_search(settings)
    assert refused.status == "fail" and "json" in refused.cure


@pytest.mark.parametrize("name", STAND_INS)
async def test_a_channel_is_tried_without_sending(name, configure):
    with stand_in(name) as service:
        settings = configure(**service.settings)
        assert statuses(await try_channel(name, settings)) == {name: "ok"}
        assert not service.sent and not service.listening
        wrong = (
            {"SIGNAL_NUMBER": "+15550009999"} if name == "signal" else {f"{name.upper()}_BOT_TOKEN": "1:not-her-token"}
        )
        [refused] = await try_channel(name, configure(**wrong))
    assert refused.status == "fail" and next(iter(wrong)) in str(refused) and "not-her" not in str(refused)


async def test_a_chroma_server_is_asked_for_its_heartbeat(configure):
    class Chroma(StandIn):
        def respond(self, request):
            assert request.path == "/api/v2/heartbeat"
            return Response.json({"nanosecond heartbeat": 1})

    with Chroma() as server:
        settings = configure(CHROMA_URL=server.url)
        assert statuses(await storage.chroma_server(settings, Outings())) == {"chroma": "ok"}
    assert statuses(await storage.chroma_server(settings, Outings())) == {"chroma": "fail"}


async def test_a_check_that_hangs_or_breaks_is_a_finding_with_no_secret(configure):
    async def raising(error):
        raise error

    settings = configure(BRAVE_API_KEY="brave-secret")
    for check, word in [
        (asyncio.sleep(60), "No answer"),
        (raising(KeyError("brave-secret")), "KeyError"),
        (raising(SearchError("It refused brave-secret. Mend it.")), "[secret]"),
    ]:
        [finding] = await bounded("check", check, 0.01, settings)
        assert finding.status == "fail" and word in finding.detail and "brave-secret" not in str(finding)


def test_misspelt_names_bad_parameters_and_broken_files(home, configure):
    broken = ["personas/pirate.md", "skills/notes/SKILL.md", "council/cook.md", "rules/recall.yaml", "mcp.yaml"]
    for name in broken:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("---\nname: [unclosed\n---\n")
    (home / ".env").write_text("LLM_MODLE=x\nsk4f9a8b7c6d=1\nLLM_CRITIC_API_KEY=k\nIDLE_SECONDS=5\n")
    Path(".env").write_text("DATABASE_PASSWORD=another program's\n")
    settings = configure()
    parameter, misspelt, pasted = configuration.values(settings, {"IDLE_SECONDS": "soon"})
    assert (parameter.status, misspelt.status, misspelt.cure) == ("fail", "warn", "Did you mean LLM_MODEL?")
    assert "4f9a" not in pasted.detail.lower()
    findings = configuration.own_files(settings, {})
    assert all(name in finding.detail for name, finding in zip(broken, findings, strict=True))


def test_permissions_count_where_others_can_reach(configure):
    with TemporaryDirectory(dir="/tmp") as made:  # Pytest's own folders are closed, and would shelter it.
        home = Path(made)
        settings = configure(PENNY_HOME=home)
        (home / "token").touch()
        (home / "token").chmod(0o644)
        assert statuses(folder.permissions(settings)) == {"permissions": "ok"}
        home.chmod(0o755)
        assert [(each.status, each.cure) for each in folder.permissions(settings)] == [
            ("warn", f"Run: chmod go-rwx {home}"),
            ("fail", f"Run: chmod go-rwx {home / 'token'}"),
        ]
        assert statuses(folder.permissions(configure(PENNY_HOME=home / "token"))) == {"permissions": "fail"}


def test_room_on_the_disk_and_the_age_of_backups(home, configure, clock):
    settings = configure()
    (home / "backups").mkdir(parents=True)
    rooms = [(5e9, 1e6), (5e9, 3e9), (5e8, 0), (5e7, 0)]
    assert [folder.room(home, *each).status for each in rooms] == ["ok", "warn", "warn", "fail"]

    for days in (0, 365):
        (home / "backups" / name_for(clock.now() + timedelta(days), "nightly", encrypted=False)).touch()
    ages = [folder.backups(settings, clock.now() + timedelta(days))[0].status for days in (1, 3, 8)]
    assert ages == ["ok", "warn", "fail"]


@pytest.mark.parametrize(
    "left", [["backups/penny-20260101T000000Z-nightly.tar.gz"], ["restoring/steps.json", "restoring/.env"]]
)
def test_a_database_that_is_gone_does_not_pass_for_a_new_home(left, home, configure, clock):
    for name in left:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    assert statuses(storage.examine(configure(), clock.now())) == {"database": "fail"}


@pytest.mark.slow
def test_the_command_exits_with_1_on_a_failure(configure):
    with ModelServer(script=lambda _: GREEN) as server:
        configure(LLM_API_URL=server.url)
        well = run("doctor")
    unwell = run("doctor", "--json")
    assert (well.returncode, well.stderr) == (0, "") and "--ctx-size" in well.stdout
    assert (unwell.returncode, unwell.stderr) == (1, "") and json.loads(unwell.stdout)["ok"] is False
