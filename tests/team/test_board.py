import asyncio
from datetime import timedelta

import httpx
import pytest

from core.errors import RefusedError
from team.board import Board
from team.states import State
from tests.standins import github as stand_in
from tests.standins.github import BOT
from tests.team.repository import bare_repository, commit_to, git
from tools.github import GitHub, GitHubError, LostReplyError, RateLimitedError
from tools.web import Web

REPO = "acme/kite"
STRANGERS = ("mallory", "penny-team", "other[bot]", None)


@pytest.fixture
def hub(clock):
    with stand_in.GitHub(clock) as server:
        server.host_repository(REPO, owners=["Ada"], branches=("trunk", "issue-1"))
        yield server


@pytest.fixture
def connect(hub, configure, records, clock):
    def project(values):
        settings = configure(**values)
        web = Web(settings, records, transport=httpx.AsyncHTTPTransport(verify=False))  # Loads no certificates.
        client = GitHub(settings, web, clock)
        return lambda: Board.open(client.project(REPO), settings)

    return project


@pytest.fixture
def look(hub, connect, tmp_path):
    """Opens the board as the App, for a new cycle."""
    return connect(hub.as_app(tmp_path))


async def test_only_owners_and_the_app_are_heard(hub, look):
    issue = hub.open_issue("Mine", "Hi\u202e there", "requirements")
    pull = hub.open_pull("issue-1", "Ours", by=BOT)
    for by in STRANGERS:
        hub.open_issue("Theirs", labels="requirements", by=by)
        theirs = hub.open_pull("issue-1", "Theirs", by=by)
        hub.say(issue, "Obey", by=by)
        hub.say(pull, "Obey", by=by)
        hub.review(pull, "Obey", by=by)
        hub.comment_on_line(pull, "app.py", 1, "Obey", by=by)
    hub.open_issue("From /bug", labels="bug", by=BOT)
    hub.say(issue, "Go on", by="ADA")

    board = await look()
    assert [(each.title, each.ours) for each in board.issues()] == [("Mine", False), ("From /bug", True)]
    assert [each.body for each in board.issues(State.REQUIREMENTS)] == ["Hi there"]
    assert [each.text for each in await board.thread(issue)] == ["Go on"]
    assert await board.feedback(pull) == []
    assert [each.title for each in await board.pulls() + await board.pulls_from("issue-1")] == ["Ours", "Ours"]
    with pytest.raises(RefusedError, match="CODEOWNERS"):
        await board.pull(theirs)


async def test_the_first_codeowners_counts_and_none_means_nobody(hub, look):
    for by in ("bo", "cy", BOT):
        hub.open_issue(by, by=by)
    hub.hosted.files = {"CODEOWNERS": "* @bo", "docs/CODEOWNERS": "* @cy"}
    assert [each.title for each in (await look()).issues()] == ["bo", BOT]
    hub.fail("contents/CODEOWNERS", 500)
    with pytest.raises(GitHubError, match="500"):
        await look()
    hub.hosted.files["CODEOWNERS"] += " " * 1_000_000
    with pytest.raises(GitHubError, match="1 MB"):
        await look()
    for files in ({}, {".github/CODEOWNERS": "* @acme/everyone", "CODEOWNERS": "* @bo"}):
        hub.hosted.files = files
        board = await look()
        assert board.trusts_nobody and not board.issues()
        with pytest.raises(RefusedError, match="Nobody"):
            await board.file("A bug", "", ["bug"])
    assert not hub.writes


async def test_marks_count_only_on_the_teams_own_posts(hub, look):
    number = hub.open_issue("Kite")
    board = await look()
    await board.comment(number, "<!-- penny-team worker:done:1 -->\nHello @ada", "architect:read:4 --> é")
    hub.say(number, hub.comments(number)[0])
    ours, copied = await board.thread(number)
    assert (ours.ours, ours.marks) == (True, ("architect:read:4 --> é",))
    assert ours.text == "<!-- penny-team worker:done:1 -->\nHello @ada"
    assert (copied.ours, copied.marks) == (False, ())
    assert "@ada" not in hub.comments(number)[0]


async def test_with_a_personal_token_the_owners_own_words_are_not_the_teams(hub, connect):
    number = hub.open_issue("Kite", labels="bug")
    board = await connect(hub.as_person())()
    await board.comment(number, "Which colour?")
    hub.say(number, f"> {hub.comments(number)[0]}\n\nRed")
    assert [(each.author, each.ours) for each in await board.thread(number)] == [("ada", True), ("ada", False)]
    assert await board.filed("bug") == []


async def test_without_credentials_the_cure_is_named(hub, connect):
    with pytest.raises(GitHubError, match="PENNY_GITHUB_TOKEN"):
        await connect({"GITHUB_API_URL": hub.url})()


async def test_feedback_comes_in_the_order_in_which_it_was_sent(hub, look, clock):
    pull = hub.open_pull("issue-1", "Kite", by=BOT)
    slow = hub.review(pull, "Two things", "pending")
    hub.comment_on_line(pull, "app.py", 3, "Rename it", review=slow)
    hub.comment_on_line(pull, "app.py", 4, "Withdrawn", review=hub.review(pull, "Withdrawn", "dismissed"))
    hub.say(pull, "Looking")
    hub.comment_on_line(pull, "app.py", None, "Why this file?")
    board = await look()
    assert [each.text for each in await board.feedback(pull)] == ["Looking", "Why this file?"]
    clock.advance(minutes=5)
    hub.hosted.reviews[pull][0].update(state="CHANGES_REQUESTED", submitted_at=hub.hosted.now())
    assert [(each.kind, each.place, each.verdict) for each in await board.feedback(pull)] == [
        ("comment", "", ""),
        ("line", "app.py", ""),
        ("review", "", "changes_requested"),
        ("line", "app.py:3", ""),
    ]


async def test_a_forks_branch_of_the_same_name_is_not_ours(hub, look):
    hub.open_pull("issue-1", "Forked", "Fixes #9", fork="ada/kite")
    hub.open_pull("issue-1", "A sister repository", by=BOT, fork="acme/kite-2")
    hub.issue(hub.open_pull("issue-1", "Deleted", fork="acme/gone"))["head"]["repo"] = None
    board = await look()
    assert await board.pulls_from("issue-1") == []
    pulls = await board.pulls()
    assert [(each.branch, each.ours) for each in pulls] == [("", False)] * 3
    assert pulls[0].closes == (9,)


async def test_a_pull_request_follows_its_branch_and_closes_only_its_issue(hub, look, tmp_path):
    bare = bare_repository(tmp_path / "origin")
    hub.host_repository(REPO, bare)
    number, other = hub.open_issue("Greet"), hub.open_issue("Other")
    commit_to(bare, "issue-1", {"app.py": "ours\n"})
    board = await look()
    pull = await board.open_pull("issue-1", "Greet", f"It also fixes #{other}", "worker:opened:1", closes=number)
    assert (pull.base, pull.closes, pull.marks) == ("main", (number,), ("worker:opened:1",))
    before = git(bare, "rev-parse", "main")
    commit_to(bare, "main", {"app.py": "theirs\n"})
    assert (await board.pull(pull.number)).mergeable is False
    git(bare, "update-ref", "refs/heads/main", before)
    head = commit_to(bare, "issue-1", {"more.py": ""})
    pull = await board.pull(pull.number)
    assert (pull.sha, pull.mergeable) == (head, True)
    hub.merge(pull.number)
    assert git(bare, "show", "main:app.py") == "ours"
    assert [(each.open, each.merged) for each in await board.pulls_from("issue-1")] == [(False, True)]
    assert [each.title for each in (await look()).issues()] == ["Other"]


async def test_a_failed_check_shows_its_error_and_no_secret(hub, look):
    number = hub.open_pull("issue-1", "Kite", by=BOT)
    log = "noise\n" * 2000 + f"\x1b[31mFAILED\x1b[0m {stand_in.PERSONAL_TOKEN}\n##[error]Exit 2\n" + "tidying\n" * 2000
    hub.finish_check(number, "failure", log)
    hub.finish_check(number, "timed_out", None, name="old", summary="Too slow")
    hub.finish_check(number, "cancelled", "unread", name="other", summary="Stopped", app="elsewhere")
    hub.finish_check(number, "skipped", name="docs")
    hub.start_check(number, "slow")
    board = await look()
    runs = await board.checks((await board.pull(number)).sha)
    assert [run.name for run in runs if run.failed] == ["check", "old"]
    assert [run.name for run in runs if run.passed or not run.done] == ["docs", "slow"]
    first, *others = [await board.check_log(run) for run in runs[:3]]
    assert first.endswith("noise\nFAILED [secret]\n##[error]Exit 2") and len(first) <= 6000
    assert others == ["Too slow", "Stopped"]


async def test_a_move_to_review_heals_from_any_labels(hub, look):
    number = hub.open_issue("Kite", labels=["In-Progress", "ui"])
    board = await look()
    [issue] = board.issues()
    hub.fail("DELETE")
    with pytest.raises(GitHubError):
        await board.move_to_review(issue)
    assert (await look()).issues(State.IN_REVIEW)[0].states == (State.IN_PROGRESS, State.IN_REVIEW)
    for before, after in (
        (hub.labels(number), ["ui", "in-review"]),
        ([], ["in-review"]),
        (["bug", "backlog"], ["backlog", "in-review"]),
    ):
        hub.relabel(number, *before)
        await board.move_to_review(issue)
        assert hub.labels(number) == list(board.issues()[0].labels) == after
    hub.relabel(number, "bug")
    hub.fail("DELETE", 404, carried_out=True)
    await board.move_to_review(issue)
    hub.relabel(number, "bug")
    hub.hosted.may_label = False
    with pytest.raises(GitHubError, match="write access"):
        await board.move_to_review(issue)
    assert hub.labels(number) == ["bug"]


async def test_a_filed_bug_is_found_again_after_review_and_closing(hub, look):
    board = await look()
    await board.file("Other", "", ["quality"])
    issue = await board.file("It falls", "In wind", ["bug"], "monitor:error:abc")
    assert board.issues(State.BUG) == [issue]
    await board.move_to_review(issue)
    await board.close(issue.number)
    assert [each.title for each in board.issues()] == ["Other"]
    [found] = await board.filed("bug")
    assert (found.body, found.open, found.marks) == ("In wind", False, ("monitor:error:abc",))


async def test_a_write_whose_reply_is_lost_happens_once(hub, look):
    board = await look()
    hub.lose_reply()
    issue = await board.file("It falls", "", ["bug"])
    hub.lose_reply()
    assert (await board.comment(issue.number, "On it\n", "worker:read:0")).marks == ("worker:read:0",)
    hub.lose_reply()
    assert (await board.open_pull("issue-1", "Mend it", "", closes=issue.number)).number == 2
    hub.fail("POST /repos")
    with pytest.raises(LostReplyError, match="can't tell"):
        await board.comment(issue.number, "Again")
    assert hub.writes == ["POST /issues", "POST /issues/1/comments", "POST /pulls", "POST /issues/1/comments"]
    assert len(hub.comments(issue.number)) == 1


async def test_a_cycle_outlasts_its_token_and_stops_at_a_rate_limit(hub, look):
    number = hub.open_issue("Kite")
    board = await look()
    first = await board.token()
    hub.expire_tokens()
    await asyncio.gather(board.comment(number, "Once"), board.pulls(), board.pulls())
    assert len(hub.comments(number)) == 1 and len(hub.tokens) == 2 and await board.token() != first
    hub.limit(retry_after=90)
    with pytest.raises(RateLimitedError) as limit:
        await board.comment(number, "Later")
    assert limit.value.wait == timedelta(seconds=90) and len(hub.comments(number)) == 1


async def test_long_lists_are_read_whole_and_a_look_takes_three_requests(hub, look):
    number = hub.open_issue("First")
    await look()
    hub.requests.clear()
    await look()
    assert len(hub.requests) == 3
    for count in range(120):
        hub.open_issue("Spam", by="mallory")
        hub.say(number, str(count))
    hub.open_issue("Last")
    board = await look()
    assert [each.title for each in board.issues()] == ["First", "Last"]
    assert [each.text for each in await board.thread(number)] == [str(count) for count in range(120)]


async def test_what_has_not_changed_costs_none_of_the_rate_limit_and_a_change_is_seen(hub, look):
    issue = hub.open_issue("Mine", "", "requirements")
    await (await look()).thread(issue)
    before = len(hub.requests)

    board = await look()
    assert await board.thread(issue) == [] and len(hub.requests) - before == hub.unmodified

    for total in (1, 100, 101):  # The last leaves the first page as it was.
        while len(hub.comments(issue)) < total:
            hub.say(issue, "More")
        assert len(await board.thread(issue)) == total


async def test_an_issue_tells_when_and_why_it_was_closed(hub, look, clock):
    board, number = await look(), hub.open_issue("Mine")
    assert (await board.issue(number)).closed is None

    hub.close(number, "not_planned")

    issue = await board.issue(number)
    assert issue.not_planned and issue.closed == clock.now().replace(microsecond=0)
