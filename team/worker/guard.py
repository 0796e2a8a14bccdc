"""What the worker may not change. The prompt says so too, but this is what holds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from core.errors import TooLargeError
from core.text import revealed, shorten
from team.worker.git import Git

MAX_FILES = 200

_PROTECTED = re.compile(
    r"(\.github|\.ci|\.claude)(/.*)?|(GNU)?makefile|\.gitmodules"  # The Makefile says what `make check` means.
    r"|(.*/)?(CODEOWNERS|\.envrc|[^/]*\.env|\.env\.(?!example\Z)[^/]*)",
    re.IGNORECASE | re.DOTALL,
)
_TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*[._](test|spec)\.\w+)", re.DOTALL)
_TEST = re.compile(r"""^[ \t]*(?:(?:async )?def (test\w*)|(?:test|it)\(["'`](.+?)["'`],)""", re.MULTILINE)
_MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
_SUBMODULE = "160000"


@dataclass(frozen=True)
class Change:
    path: str
    added: str = ""
    removed: str = ""
    mode: str = "100644"
    """Zeros for a file that is gone."""


def objections(changes: list[Change], redact: Callable[[str], str]) -> Iterator[str]:
    """Each completes "The change …", and quotes nothing but names."""
    written = {name for change in changes if _TEST_FILE.fullmatch(change.path) for name in _tests(change.added)}
    for change in changes:
        path = _quoted(redact(change.path))
        if _PROTECTED.fullmatch(change.path):
            yield f"touches {path}, which is protected"
        elif change.mode == _SUBMODULE:
            yield f"puts another repository at {path}"
        elif redact(change.added) != change.added or redact(change.path) != change.path:
            yield f"puts what looks like a secret in {path}"
        elif _TEST_FILE.fullmatch(change.path):
            had = _tests(change.removed)
            if lost := had - written:
                yield f"deletes the test {_quoted(redact(min(lost)))} from {path}"
            elif not had and not int(change.mode):
                yield f"deletes the test file {path}"


async def refusals(git: Git, before: str, after: str) -> list[str]:
    try:
        return list(objections(await _changes(git, before, after), git.redact))
    except TooLargeError:
        return [f"is too large to review: the limits are {MAX_FILES} files and 2 MB"]


async def unresolved(git: Git, tree: str, paths: tuple[str, ...]) -> list[str]:
    """Those that still have conflict markers."""
    return [path for path in paths if await git.succeeds("grep", "-qE", _MARKER.pattern, tree, "--", path)]


async def _changes(git: Git, before: str, after: str) -> list[Change]:
    """As text throughout, or a file that seems binary could carry a key past."""
    compare = ("diff-tree", "-r", "--no-renames", before, after)
    listed = (await git(*compare, "--raw", "-z")).split("\0")[:-1]
    if len(listed) > 2 * MAX_FILES:
        raise TooLargeError
    patches = iter(f"\n{await git(*compare, '--patch', '--text', '--unified=0')}".split("\ndiff --git ")[1:])
    changes = []
    for facts, path in zip(listed[::2], listed[1::2], strict=True):
        parts = 2 if facts.endswith("T") else 1  # A file that becomes a link is shown as gone, then as new.
        lines = [line for _ in range(parts) for line in next(patches).partition("\n@@")[2].split("\n")]
        added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
        changes.append(Change(path, added, removed, facts.split()[1]))
    return changes


def _tests(code: str) -> set[str]:
    return {python or script for python, script in _TEST.findall(code)}


def _quoted(name: str) -> str:
    return f"`{shorten(revealed(' '.join(name.replace('`', ' ').split())), 200)}`"
