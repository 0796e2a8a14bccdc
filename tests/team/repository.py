"""A real bare repository for the worker to push to, and a person who works on it too."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

FILES = {
    "Makefile": "check:\n\t@! grep -n BROKEN *.py\n",
    ".gitignore": ".venv/\n",
    "app.py": 'GREETING = "hello"\n',
    "tests/test_app.py": "def test_greeting():\n    assert True\n",
}
_PERSON = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Owner" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "owner@example.org" for role in ("AUTHOR", "COMMITTER")},
}


def git(folder, *arguments):
    ended = subprocess.run(["git", *arguments], cwd=folder, env=_PERSON, capture_output=True, text=True, check=True)
    return ended.stdout.strip()


def bare_repository(folder):
    """Makes `folder` one, and returns it. On `main` are `FILES`; `make check` fails if a top `.py` file says BROKEN."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--bare", "--template=", "--initial-branch=main")
    commit_to(folder, "main", FILES)
    return folder


def commit_to(repository, branch, files):
    """A person's commit on a branch. Returns its hash."""
    with TemporaryDirectory() as desk:
        git(desk, "clone", "--template=", str(repository), ".")
        git(desk, "checkout", *(["-b"] if not git(repository, "branch", "--list", branch) else []), branch)
        for name, text in files.items():
            (Path(desk) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(desk) / name).write_text(text)
        git(desk, "add", "--all")
        git(desk, "commit", "--message", f"Edit {', '.join(files)}")
        git(desk, "push", "origin", branch)
        return git(desk, "rev-parse", "HEAD")
