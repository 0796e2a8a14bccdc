import asyncio
import json

import pytest

from core.environment import read_environment
from tests.penny.operations.commanding import command


@pytest.fixture
def env(home):
    home.mkdir()
    return home / ".env"


def test_values_are_checked_saved_traced_to_their_source_and_masked(env, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("LLM_MODEL=nearby\n")
    monkeypatch.setenv("OLLAMA_API_URL", "http://ada:hunter2@ollama.invalid")
    monkeypatch.setenv("SEARXNG_URL", "http://hunter2@searx.invalid")

    assert "which wins" in command("config", "set", "llm-model", "mine").text
    assert "sesame" not in command("config", "set", "BRAVE_API_KEY", typed="open sesame\n").text
    command("config", "set", "LLM_CRITIC_API_KEY=sesame-too")
    command("config", "set", "IDLE_SECONDS", "5")
    command("config", "set", "LOG_FILE", "here.log")
    saved = env.read_text()
    for arguments, reason in [
        (["BROWSER_PORT", "-1"], "greater than or equal to 0"),
        (["IDLE_SECONDS", "soon"], "valid number"),
        (["CHANNEL_TYPE", "telegram"], "TELEGRAM_BOT_TOKEN is not set"),
        (["LLM_MODLE", "x"], "Did you mean LLM_MODEL?"),
        (["PENNY_HOME", "x"], "set it in the environment"),
        (["LLM_MODEL", "x" * 10_001], "at most 10,000"),
    ]:
        refused = command("config", "set", *arguments)
        assert refused.status == 1 and reason in refused.text

    assert env.read_text() == saved and env.stat().st_mode & 0o777 == 0o600
    listed = {each["name"]: each for each in json.loads(command("config", "list", "--json").text)["entries"]}
    assert [(listed[name]["value"], listed[name]["origin"]) for name in ("LLM_MODEL", "IDLE_SECONDS", "TZ")] == [
        ("nearby", "./.env"),
        ("5", ".env"),
        ("UTC", "environment"),
    ]
    assert listed["LOG_FILE"]["value"] == str(tmp_path / "here.log") and listed["LLM_TIMEOUT"]["origin"] == "default"
    shown = command("config").text
    assert "LLM_CRITIC_API_KEY" in shown and "sesame" not in shown and "hunter2" not in shown
    assert "open sesame\n" in command("config", "get", "BRAVE_API_KEY", "--reveal").text


def test_broken_settings_are_listed_and_mended_one_by_one(env):
    env.write_text("LLM_TIMEOUT=long\nIDLE_SECONDS=0\nCHANNEL_TYPE=discord\n")

    assert command("config").text.count("Bad: ") == 3
    assert command("config", "set", "LLM_TIMEOUT", "30").text.count("Still bad") == 2
    command("config", "set", "DISCORD_BOT_TOKEN", "token")
    assert "is not set" in command("config", "unset", "DISCORD_BOT_TOKEN").text
    assert "bad" not in command("config", "unset", "IDLE_SECONDS").text

    env.write_text(broken := "LLM_MODEL='never closed\n")
    assert "line 1" in command("config").text
    assert command("config", "set", "IMAP_PASSWORD", "#a b").status == 1 and env.read_text() == broken


def test_an_edit_is_saved_only_if_it_is_valid_and_is_never_lost(env, monkeypatch):
    def edit(line):
        monkeypatch.setenv("VISUAL", f"sh -c 'echo {line} >> \"$0\"'")
        return command("config", "edit")

    env.write_text("# Mine\n")

    refused = edit("LLM_TIMEOUT=long")
    [copy] = env.parent.glob(".env.*")
    assert refused.status == 1 and str(copy) in refused.text and "long" in copy.read_text()
    assert env.read_text() == "# Mine\n" and copy.stat().st_mode & 0o777 == 0o600

    assert "Did you mean LLM_MODEL?" in edit("LLM_MODLE=x").text
    assert env.read_text() == "# Mine\nLLM_MODLE=x\n" and list(env.parent.glob(".env.*")) == [copy]

    assert "while you were editing" in edit(f"A=1 >> {env}; echo B=1").text
    assert "B=1" not in env.read_text()


@pytest.mark.slow
async def test_while_she_runs_a_parameter_and_the_profile_count_at_once_and_a_setting_needs_a_restart(penny):
    async def run(*arguments):
        return (await asyncio.to_thread(command, *arguments)).text

    assert "at once" in await run("config", "set", "NOTIFY_DAILY_CAP", "9")
    assert penny.services.parameters.notify_daily_cap == 9
    assert "(database)" in await run("config", "get", "NOTIFY_DAILY_CAP")
    await run("config", "unset", "NOTIFY_DAILY_CAP")
    assert penny.services.parameters.notify_daily_cap == 3

    told = await run("init", "--name", "Ada", "--location", "Home", "--timezone", "UTC", "--model=m", "--no-check")
    assert "Restart her" in told and read_environment()["LLM_MODEL"] == "m"
    await run("init", "--name", "Grace")
    assert (await penny.api.get("/api/profile")).json() == {"name": "Grace", "location": "Home", "zone": "UTC"}


def test_the_shell_completes_names_of_settings(monkeypatch):
    for name, value in {
        "_PENNY_COMPLETE": "complete_bash",
        "COMP_WORDS": "penny config set searx",
        "COMP_CWORD": "3",
    }.items():
        monkeypatch.setenv(name, value)

    assert command().text.split() == ["searxng_url"]
