import pytest

from core.errors import InputError, RefusedError
from tools.verbs import FileGuard


@pytest.fixture
def guard(configure, home, tmp_path):
    (home / "workspace").mkdir(parents=True)
    (tmp_path / "shared").mkdir()
    return FileGuard(
        configure(
            HOME=tmp_path / "me",
            WRITE_ALLOW_PATHS=f"{tmp_path / 'shared'}, ~/My Notes",
            READ_DENY_PATHS="~/Taxes",
            DB_PATH=tmp_path / "elsewhere.db",
        )
    )


@pytest.mark.parametrize(
    "path",
    [
        "~/.ssh/id_ed25519", "~/.SSH/config", "~/code/.env", "~/code/.env.local", "~/site/server.pem", "~/.netrc",
        "~/.bash_history", "~/.config/tool/notes.txt", "~/code/.git/config", "~/Taxes/2025.pdf", "../token",
        "../penny.db", "../../elsewhere.db", "../../elsewhere.db-wal", "drafts/../../logs/penny.log", "api.key",
    ],
)  # fmt: skip
def test_secrets_are_not_read_by_name_or_through_a_link(guard, tmp_path, path):
    with pytest.raises(RefusedError, match="I don't read"):
        guard.readable(path)
    (link := tmp_path / "innocent.txt").symlink_to(guard.workspace / path.replace("~", str(tmp_path / "me")))
    with pytest.raises(RefusedError):
        guard.readable(link)


def test_ordinary_files_are_read(guard, tmp_path):
    assert guard.readable("~/Documents/keys to the flat.pdf") == tmp_path / "me/Documents/keys to the flat.pdf"
    assert guard.readable("environment.md") == guard.workspace / "environment.md"


def test_writes_stay_in_the_allowed_folders_even_beneath_a_link(guard, tmp_path):
    (guard.workspace / "out").symlink_to(tmp_path)
    (guard.workspace / "dangling.md").symlink_to(tmp_path / "new.md")

    assert guard.writable("a/new/post.md") == guard.workspace / "a/new/post.md"
    assert guard.writable("out/shared/post.md") == tmp_path / "shared/post.md"
    assert guard.writable("~/My Notes/post.md") == tmp_path / "me/My Notes/post.md"
    for path in ("out/new/post.md", "dangling.md", "../.env", ".", "../workspace2/a.md", ".git/hooks/pre-commit"):
        with pytest.raises(RefusedError, match="I don't write"):
            guard.writable(path)


@pytest.mark.parametrize("path", ["", "a\0b", "a" * 5000])
def test_what_is_no_path_is_said_to_be_none(guard, path):
    with pytest.raises(InputError, match="no path"):
        guard.readable(path)
