def told(reports):
    return [(report.agent, report.kind) for report in reports]


async def test_a_failing_job_rests_longer_each_time_and_lets_the_next_one_by(office):
    office.github.open_issue("Too much", "", "requirements")
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will(cost=2)
    office.claude.will({"comment": "Noted."})
    office.claude.will(cost=2)

    kinds = []
    for minutes in (0, 1, 1, 4, 19, 2):
        office.clock.advance(minutes=minutes)
        kinds += [report.kind for report in await office.cycle("product-manager", dry_run=minutes == 2)]

    assert kinds == ["failed", "did", "resting", "failed", "resting", "would"]


async def test_an_agent_with_work_stays_due_and_an_idle_one_waits_its_interval(office):
    office.github.open_issue("Dark mode", "", "requirements")
    office.claude.will({"comment": "Noted."})

    async with office.team("product-manager", "architect") as team:
        assert told(await team.cycle()) == [("product-manager", "did"), ("architect", "idle")]
        assert told(await team.cycle()) == [("product-manager", "idle")]
        assert await team.cycle() == []
        office.clock.advance(minutes=5)
        office.github.expire_tokens()
        assert told(await team.cycle()) == [("product-manager", "idle"), ("architect", "idle")]
        office.clock.advance(days=-1)
        assert len(await team.cycle()) == 2


async def test_a_rate_limit_ends_the_cycle_and_keeps_everyone_away_for_its_time(office):
    office.github.open_issue("Dark mode", "", "requirements")
    office.github.fail("GET .*/comments", 429, headers={"retry-after": "1200"})

    async with office.team("product-manager", "architect") as team:
        assert told(await team.cycle()) == [("product-manager", "failed")]
        office.clock.advance(minutes=19)
        assert await team.cycle() == []
        office.clock.advance(minutes=2)
        office.claude.will({"comment": "Noted."})
        assert told(await team.cycle()) == [("product-manager", "did"), ("architect", "idle")]


async def test_without_codeowners_nobody_is_heard(office):
    office.github.open_issue("Dark mode", "", "requirements")
    office.github.hosted.files.clear()

    [report] = await office.cycle()

    assert report.kind == "failed" and "CODEOWNERS" in report.text and not office.claude.runs


async def test_a_dry_run_changes_nothing(office):
    for label in ("requirements", "specification", "bug"):
        office.github.open_issue("Dark mode", "", label)

    reports = await office.cycle(dry_run=True)

    assert [report.agent for report in reports if report.kind == "would"] == ["product-manager", "architect", "worker"]
    assert not (office.github.writes or office.claude.runs or office.settings.folder.exists())
