import shutil

import pytest

from core.logs import log_path

REPORT = {"title": "Reading a time fails", "analysis": "Probably a unit that is not known."}
KINDS = ("KeyError", "OSError", "TypeError", "ValueError", "IndexError", "EOFError", "NameError")


@pytest.fixture
def fails(office):
    def write(exception="KeyError"):
        (path := log_path(office.settings)).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(
                f"{office.clock.now().astimezone():%Y-%m-%d %H:%M:%S},000 - penny.turns - ERROR - Run Marta failed\n"
                "Traceback (most recent call last):\n"
                '  File "/home/marta/penny/operations/errors.py", line 1, in moment\n'
                f"{exception}: Marta\n"
            )

    return write


async def test_an_error_becomes_exactly_one_bug_without_the_owners_words(office, fails):
    await office.cycle("monitor")
    fails()
    fails()
    [report] = await office.cycle("monitor", dry_run=True)
    assert report.text == "Would file a bug for KeyError at penny/operations/errors.py in moment."
    assert not office.claude.runs and not office.github.writes

    office.claude.will(REPORT)
    await office.cycle("monitor")
    [issue], [run] = office.github.issues(), office.claude.runs
    assert (issue["title"], office.github.labels(1)) == (REPORT["title"], ["bug"])
    assert all(part in issue["body"] for part in ("KeyError", "errors.py in moment", "penny errors", "a unit"))
    assert "KeyError" in run.prompt and "marta" not in (issue["body"] + run.prompt).lower()
    assert run.options["--tools"] == ""

    office.github.relabel(1, "in-review")
    shutil.rmtree(office.settings.folder)
    fails()
    assert [report.kind for report in await office.cycle("monitor")] == ["idle"]


@pytest.mark.slow
async def test_an_error_outlasts_failures_of_the_cli_and_of_github_and_its_own_log(office, fails):
    fails()
    office.claude.will(prints="Segmentation fault")
    office.claude.will(REPORT)
    office.github.fail("POST .*/issues", 422)
    for outcome in ("failed", "failed", "did", "idle"):
        assert [report.kind for report in await office.cycle("monitor")] == [outcome]
        log_path(office.settings).write_text("")
        office.clock.advance(hours=1)
    assert len(office.github.issues()) == 1 and len(office.claude.runs) == 2


async def test_an_error_that_trusted_work_names_is_not_filed(office, fails):
    office.github.open_issue("KeyError in `moment`", "See errors.py.")
    office.github.open_issue("OSError in `moment`", "See errors.py.", by="stranger")
    fails("KeyError")
    fails("OSError")
    [report] = await office.cycle("monitor", dry_run=True)
    assert "OSError" in report.text


@pytest.mark.slow
async def test_a_closed_bug_is_filed_anew_only_if_it_comes_back_after_time_to_upgrade(office, fails):
    async def after(**span):
        office.clock.advance(**span)
        fails()
        await office.cycle("monitor")
        return office.github.issues()

    office.claude.will(REPORT)
    office.claude.will(REPORT)
    await after(days=0)
    office.github.close(1)
    assert len(await after(days=2)) == 1
    office.github.relabel(1, "bug", "fixed")  # A later change does not start the days again.
    assert "came back after #1" in (await after(days=2))[1]["body"]
    office.github.close(2, "not_planned")
    assert len(await after(days=30)) == 2
    office.github.reopen(2)
    office.github.relabel(2, "wontfix")
    office.github.close(2)
    assert len(await after(days=30)) == len(office.claude.runs) == 2


@pytest.mark.slow
async def test_a_storm_is_filed_three_an_hour_and_six_a_day(office, fails):
    for kind in KINDS:
        fails(kind)
        office.claude.will(REPORT)
    async with office.team("monitor") as team:
        for cycles, filed, hours in ((4, 3, 1), (3, 6, 1), (1, 6, 24), (1, 7, 0)):
            for _ in range(cycles):
                await team.cycle()
            assert len(office.github.issues()) == len(office.claude.runs) == filed
            office.clock.advance(hours=hours)
