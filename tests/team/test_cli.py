import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from typer.testing import CliRunner

from core.clock import Clock
from team.cli import app
from tests.daemon import eventually


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def penny_team(office):
    return lambda *arguments, **settings: CliRunner().invoke(app, arguments, env=office.environment | settings)


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_once_does_the_work_and_logs_it_without_anybodys_words(office, penny_team, tmp_path):
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will({"comment": "Dark it is."})

    result = penny_team("--once", "--agent", "product-manager", "--log-file", "run.log")

    assert result.exit_code == 0 and "product-manager: Commented on #1." in result.stdout
    log = (tmp_path / "run.log").read_text()
    assert "Commented on #1." in log and "Dark" not in log


def test_list_needs_no_github_and_token_prints_only_the_token(office, penny_team):
    listed = penny_team("--list", GITHUB_REPO=None).stdout

    assert "label in-review" in listed and "Off. Set OLLAMA_BACKGROUND_MODEL." in listed
    assert not office.github.requests
    assert penny_team("token").stdout.split() == list(office.github.tokens)


@pytest.mark.parametrize(
    ("arguments", "settings", "told"),
    [
        (["--agent", "tester"], {}, "There are product-manager, architect"),
        (["--agent", "quality"], {}, "Set OLLAMA_BACKGROUND_MODEL"),
        (["--log-file", "home/logs/penny.log"], {}, "Penny's own log"),
        ([], {"GITHUB_REPO": None}, "Set GITHUB_REPO"),
        ([], {"GITHUB_APP_ID": None}, "Set GITHUB_APP_ID"),
        ([], {"TEAM_DAILY_USD": "lots"}, "TEAM_DAILY_USD"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(penny_team, arguments, settings, told):
    assert told in str(penny_team("--once", *arguments, **settings).exception)


@pytest.mark.slow
def test_a_second_team_is_refused_and_a_stop_ends_the_agents_programs(office, penny_team):
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will({"comment": "Late."}, runs="sleep 60")
    command = [sys.executable, "-c", "from team.cli import main; main()"]

    with subprocess.Popen(command, env=os.environ | office.environment) as first:
        try:
            eventually(lambda: office.claude.runs)
            children = psutil.Process(first.pid).children(recursive=True)
            assert "Another penny-team" in str(penny_team("--once").exception)
        finally:
            first.terminate()

    assert first.returncode == 0 and not office.github.writes
    assert children and not any(map(lives, children))


@pytest.mark.slow
def test_an_agent_that_ignores_sigterm_does_not_outlive_a_killed_team(office, tmp_path):
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will({"comment": "Late."}, runs=f"trap '' TERM; touch {tmp_path}/began; sleep 60")
    command = [sys.executable, "-c", "from team.cli import main; main()"]

    with subprocess.Popen(command, env=os.environ | office.environment) as team:
        try:
            eventually((tmp_path / "began").exists)
            children = psutil.Process(team.pid).children(recursive=True)
        finally:
            team.kill()

    assert children
    eventually(lambda: not any(map(lives, children)))
