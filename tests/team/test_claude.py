import psutil
import pytest

from tests.daemon import eventually

KEY, TOKEN = "an-api-key-0123456789", "a-login-token-0123456789"


@pytest.fixture
def number(office):
    return office.github.open_issue("Snooze reminders", f"My key is {KEY}", "requirements")


async def outcome(office, **settings):
    [report] = await office.cycle("product-manager", **settings)
    return report.text


async def test_an_adviser_gets_no_tools_no_github_token_and_one_login(office, number, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "the-owners-own")
    monkeypatch.setenv("SSH_AUTH_SOCK", "/run/agent")
    office.claude.will({"comment": "Noted."})

    await outcome(office, ANTHROPIC_API_KEY=KEY, CLAUDE_CODE_OAUTH_TOKEN=TOKEN, TEAM_RUN_USD=0.5)

    [run] = office.claude.runs
    assert (run.options["--tools"], run.options["--max-budget-usd"]) == ("", "0.5")
    assert run.environment["CLAUDE_CODE_OAUTH_TOKEN"] == TOKEN and "SSH_AUTH_SOCK" not in run.environment
    for secret in (KEY, "the-owners-own", "app.pem", *office.github.tokens):
        assert secret not in str(vars(run))


@pytest.mark.parametrize(("then", "told"), [("sleep 60", "stopped after 0.7 s"), ("true", "Commented")])
async def test_nothing_that_an_agent_started_outlives_its_run(office, number, tmp_path, then, told):
    office.claude.will({"comment": "Noted."}, runs=f"sleep 60 & echo $! > {tmp_path}/child; {then}")

    assert told in await outcome(office, TEAM_TIMEOUT=0.7 if then != "true" else 30)

    if (noted := tmp_path / "child").exists():  # On a busy machine, time may run out before that.
        eventually(lambda: not is_running(int(noted.read_text() or -1)))


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("run", "told"),
    [
        ({"answer": {"comment": " "}}, "was empty"),
        ({"prints": "Segmentation fault"}, "no result: Segmentation fault"),
        ({"cost": 3}, "spending limit"),
        ({"result": {"is_error": True, "api_error_status": 529, "result": "Overloaded"}}, "(529): Overloaded"),
    ],
)
async def test_a_failed_run_is_told_and_never_posted(office, number, run, told):
    office.claude.will(**run)

    assert told in await outcome(office)
    assert not office.github.writes


@pytest.mark.parametrize(("status", "then"), [(400, "after "), (529, "at the next look.")])
async def test_a_failure_names_its_issue_and_rests_only_if_the_job_is_to_blame(office, number, status, then):
    office.claude.will(result={"is_error": True, "api_error_status": status, "result": "No"})

    told = await outcome(office)

    assert told.startswith("Could not take up #1. Claude's API failed") and f"The next try is {then}" in told


async def test_the_days_spending_is_capped_across_restarts(office, number):
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will({"comment": "One."}, cost=0.8)
    office.claude.will({"comment": "Two."})

    await outcome(office, TEAM_DAILY_USD=1.5)
    assert "$0.80 is spent today" in await outcome(office, TEAM_DAILY_USD=1.5)
    office.clock.advance(days=1)

    assert await outcome(office, TEAM_DAILY_USD=1.5) == "Commented on #2."
