import subprocess

import pytest

from core.errors import InputError, RefusedError
from tests.standins.server import Response, StandIn
from tools.git import GitError, Repository


class Folder:
    def __init__(self, path, *options):
        self.path = path
        path.mkdir()
        self.git("init", "-b", "main", *options)

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.path, check=True, capture_output=True, text=True).stdout

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / name).write_text(text)

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-m", f"Add {', '.join(files)}")


@pytest.fixture
def notes(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[user]\nname = Owner\nemail = owner@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return Folder(tmp_path / "notes")


@pytest.fixture
def remote(notes, tmp_path):
    notes.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    return Folder(tmp_path / "remote.git", "--bare")


@pytest.fixture
def repo(notes):
    return Repository(notes.path, 30, str)


@pytest.fixture
async def penny(world, notes):
    await world.start(LLM_API_URL="none", GIT_REPOSITORIES=notes.path)
    yield world
    await world.stop()


def no_env(path):
    return path != ".env"


async def test_she_commits_and_pushes_what_she_showed(penny, notes, remote, tmp_path):
    notes.write({"soup é.md": "leek", "--force": "", ".env": "KEY=1"})
    (tmp_path / "shortcut").symlink_to(notes.path)
    other = Folder(tmp_path / "other")
    with penny.answering(True) as shown:
        for params in ({"repo": str(other.path)}, {"files": "../other"}, {"files": ".env"}):
            response = await penny.call("dispatch", action="git.commit", params={"message": "m"} | params)
            assert response.status_code == 403
        assert not shown
        assert "committed 2 files to main" in await penny.say("commit my notes repo with message --amend soup")
        assert shown == [
            f"Commit to main in {notes.path}:\nnew: --force\nnew: soup é.md\n"
            "Left out, as they may hold keys: .env.\n\nMessage: --amend soup"
        ]
        assert notes.git("status", "--porcelain") == "?? .env\n"

        for params in ({"remote": "--force"}, {"remote": str(other.path)}, {"branch": "+main"}, {"force": True}):
            assert (await penny.call("dispatch", action="git.push", params=params)).is_client_error
        assert len(shown) == 1
        await penny.do("dispatch", action="git.push", params={"repo": str(tmp_path / "shortcut")})
        assert shown[1].endswith(f"to origin ({remote.path}):\n{notes.git('log', '--format=%h')[:-1]} --amend soup")
        assert remote.git("log", "--format=%s", "main") == "--amend soup\n"
        assert "nothing to push" in await penny.say("push my notes repo")


async def test_a_push_that_needs_a_login_fails_at_once_without_showing_the_token(penny, notes):
    class Locked(StandIn):
        def respond(self, request):
            return Response("", 401, headers={"WWW-Authenticate": 'Basic realm="git"'})

    notes.commit({".env": "KEY=1"})
    with Locked() as server, penny.answering(True) as shown:
        notes.git("remote", "add", "origin", f"http://t0ps3cret@{server.host}/notes.git")
        said = await penny.say("push notes to origin")
    assert "git push failed" in said
    assert "may hold keys: .env" in shown[0]
    assert "t0ps3cret" not in f"{said} {shown} {await penny.audit()}"
    assert server.host in (await penny.say("/privacy")).replace("\\", "")


async def test_edits_made_while_the_owner_decides_stay_out(notes, remote, repo):
    notes.commit({"a": "1", "gone": "1"})
    notes.write({"a": "2"})
    (notes.path / "gone").unlink()
    plan = await repo.plan_commit([], no_env)
    assert plan.changes == {"a": "changed", "gone": "deleted"}
    notes.write({"a": "3", "late": ""})
    shown = await repo.commit(plan, "Two")
    assert notes.git("show", "HEAD:a") == "2"
    assert notes.git("status", "--porcelain") == " M a\n?? late\n"
    with pytest.raises(GitError, match="has moved"):
        await repo.commit(plan, "Again")

    push = await repo.plan_push("", "")
    notes.commit({"later": ""})
    await repo.push(push)
    assert remote.git("rev-parse", "main").strip() == shown
    assert (await repo.plan_push("", "")).files == ["a", "late", "later"]
    notes.git("commit", "--amend", "-m", "x")
    notes.git("reset", "--hard", "HEAD~2")
    notes.commit({"b": ""})
    with pytest.raises(RefusedError, match="never force"):
        await repo.plan_push("", "")


async def test_staged_work_hooks_and_unfinished_states_are_respected(notes, repo):
    notes.write({"a": "staged", ".env": "KEY=1", "sub/b": ""})
    notes.git("add", "a", ".env")
    notes.write({"a": "later"})
    assert (await repo.plan_commit(["sub"], no_env)).changes == {"sub/b": "new"}
    plan = await repo.plan_commit([], no_env)
    assert (plan.changes, plan.left_out) == ({"a": "new"}, [".env"])

    notes.write({".git/hooks/pre-commit": "#!/bin/sh\ngit add -A; test -e ok || { echo Not yet; exit 1; }"})
    (notes.path / ".git/hooks/pre-commit").chmod(0o700)
    with pytest.raises(GitError, match="Not yet"):
        await repo.commit(plan, "One")
    notes.write({"ok": ""})
    await repo.commit(plan, "One")
    assert (notes.git("ls-tree", "--name-only", "HEAD"), notes.git("show", "HEAD:a")) == ("a\n", "staged")

    with pytest.raises(RefusedError, match="not the top"):
        await Repository(notes.path / "sub", 30, str).plan_commit([], no_env)
    notes.git("checkout", "--detach")
    with pytest.raises(InputError, match="no branch"):
        await repo.plan_commit([], no_env)
