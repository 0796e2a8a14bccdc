from functools import partial

import pytest

from core.settings import Settings
from team.worker.guard import Change, objections
from tools.redaction import without_secrets

KEY = "ghp_" + "a1" * 18
GONE = "000000"


def objected(*changes):
    return list(objections(list(changes), partial(without_secrets, Settings.model_construct())))


@pytest.mark.parametrize(
    "path",
    [".github/workflows/ci.yml", ".ci/run", "docs/CODEOWNERS", ".env", "deploy/.env.prod", "a/b.env", "GNUmakefile"],
)
def test_protected_files_are_refused(path):
    assert objected(Change(path, "x")) == [f"touches `{path}`, which is protected"]


@pytest.mark.parametrize("path", [".env.example", "core/environment.py", "docs/github.md", "tests/test_new.py"])
def test_their_neighbours_are_not(path):
    assert not objected(Change(path, "x"))


def test_a_test_may_be_changed_or_moved_but_not_deleted():
    old = Change("tests/test_a.py", removed="async def test_late(penny):\n    assert 1", mode=GONE)
    assert not objected(old, Change("tests/test_b.py", added="async def test_late(penny, clock):"))
    assert not objected(Change("tests/test_a.py", added="    assert 2", removed="    assert 1"))
    for instead in (Change("tests/test_b.py", "def test_other():"), Change("notes.py", "def test_late():")):
        assert objected(old, instead) == ["deletes the test `test_late` from `tests/test_a.py`"]


def test_tests_in_other_languages_count():
    assert objected(Change("ui/menu.test.js", removed='test("opens", () => {'))
    assert objected(Change("menu_test.go", removed="func TestOpens(t *testing.T) {", mode=GONE))


def test_a_secret_may_be_removed_but_not_added_and_is_never_quoted():
    assert not objected(Change("app.py", removed=KEY))
    for change in (Change("app.py", added=f"KEY = '{KEY}'"), Change(f"{KEY}.txt")):
        [reason] = objected(change)
        assert "secret" in reason and KEY not in reason
