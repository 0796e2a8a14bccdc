import pytest

from core.errors import InputError
from tests.standins import github as stand_in
from tests.standins.server import Response
from tools.github import GitHubError, LostReplyError, RateLimitedError, github_for, missing_credentials
from tools.web import Web

REPO = "acme/kite"


@pytest.fixture
def hub(clock):
    with stand_in.GitHub(clock) as server:
        server.repo(REPO)
        yield server


@pytest.fixture
def connect(hub, configure, records, clock):
    def client(**values):
        settings = configure(**{"GITHUB_API_URL": hub.url} | values)
        return github_for(settings, Web(settings, records), clock)

    return client


@pytest.fixture
def app(hub, connect, tmp_path):
    return connect(**hub.as_app(tmp_path))


async def test_releases_come_in_pages_without_credentials_or_an_ambient_token(hub, connect, configure):
    for number in range(130):
        hub.release(REPO, f"v{number}", draft=number == 129)
    hub.repo("acme/old", moved_to=REPO)
    github = connect(GITHUB_TOKEN=stand_in.PERSONAL_TOKEN, GH_TOKEN=stand_in.PERSONAL_TOKEN)
    assert [each.tag for each in await github.releases("acme/old", 500)] == [f"v{n}" for n in range(128, -1, -1)]
    assert await github.tags(f"https://github.com/{REPO}.git", 2) == ["v129", "v128"]
    assert not any("Authorization" in request.headers for request in hub.requests)
    assert "PENNY_GITHUB_TOKEN" in missing_credentials(configure())
    for name in ("acme/..", "acme/kite/issues", "acme/kite?x=1", "kite"):
        with pytest.raises(InputError):
            await github.releases(name)


async def test_the_apps_token_is_kept_and_renewed_when_it_ends_or_is_revoked(hub, app, clock):
    await app.create_issue(REPO, "One", "")
    await app.create_issue(REPO, "Two", "")
    assert len(hub.tokens) == 1
    clock.advance(minutes=58)
    await app.releases(REPO)
    assert len(hub.tokens) == 2
    hub.tokens.clear()
    assert (await app.create_issue(REPO, "Three", "")).number == 3


async def test_wrong_credentials_name_their_cure(hub, connect, tmp_path):
    (tmp_path / "notes.txt").write_text("no key")
    for wrong, told in (
        ({"GITHUB_APP_ID": "1"}, "401.*credentials"),
        ({"GITHUB_APP_INSTALLATION_ID": "1"}, "GITHUB_APP_INSTALLATION_ID"),
        ({"GITHUB_APP_PRIVATE_KEY_PATH": tmp_path / "gone"}, "can't read GITHUB_APP_PRIVATE_KEY_PATH"),
        ({"GITHUB_APP_PRIVATE_KEY_PATH": tmp_path / "notes.txt"}, "no RSA private key"),
    ):
        with pytest.raises(GitHubError, match=told):
            await connect(**hub.as_app(tmp_path) | wrong).releases(REPO)


async def test_nothing_is_sent_while_a_rate_limit_lasts(hub, connect, clock):
    github = connect()
    reset = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": int(clock.now().timestamp()) + 600}
    for status, headers, minutes in ((403, reset, 10), (403, {}, 2), (429, {}, 4), (429, {"retry_after": 180}, 3)):
        hub.limit(status, **headers)
        hub.requests.clear()
        for _ in range(2):
            with pytest.raises(RateLimitedError, match=f"in {minutes} min"):
                await github.releases(REPO)
        assert len(hub.requests) == 1
        clock.advance(minutes=minutes)
    hub.limit(retry_after=1)
    assert await github.releases(REPO) == []
    hub.faults.append(Response.json({"message": "Resource not accessible by integration"}, 403))
    with pytest.raises(GitHubError, match="permission"):
        await github.releases(REPO)


@pytest.mark.parametrize("fault", [Response("", 502), Response("{", 201, headers={"Content-Length": "99"})])
async def test_a_write_whose_reply_is_lost_is_looked_for_and_never_repeated(hub, app, fault):
    hub.write_fault = fault, True
    assert (await app.create_issue(REPO, "Same", "text")).number == 1
    hub.write_fault = fault, False
    with pytest.raises(LostReplyError, match="can't tell"):
        await app.create_issue(REPO, "Same", "text")
    assert len(hub.repos[REPO].issues) == 1


async def test_the_token_does_not_follow_a_redirect_to_another_server(hub, connect):
    with stand_in.GitHub() as other:
        hub.faults.append(Response("", 301, headers={"Location": f"{other.url}/repos/{REPO}/releases"}))
        with pytest.raises(GitHubError, match="another server"):
            await connect(PENNY_GITHUB_TOKEN=stand_in.PERSONAL_TOKEN).releases(REPO)
        assert not other.requests
