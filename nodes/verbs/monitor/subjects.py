"""What is to be watched, and how often, from the way it was typed."""

import os
import re
from datetime import timedelta
from pathlib import Path

from core.errors import InputError
from core.text import fold, shorten
from memory.schema.watches import Target, WatchRow
from nodes.timing.request import read_timing
from tools.verbs import FileGuard
from tools.watching import lockfiles
from tools.watching.packages import package_in
from tools.web import is_web_url, normalise, urls_in

SHORTEST_PACE, LONGEST_PACE = timedelta(minutes=1), timedelta(days=366)

_REPOSITORY = re.compile(r"[a-z\d][a-z\d-]{0,38}/(?!\.+$)[\w.-]{1,100}", re.IGNORECASE)
_ON_GITHUB = re.compile(
    rf"(?:https?://)?(?:www\.)?github\.com/({_REPOSITORY.pattern})(?:/(?:releases(?:/latest)?|tags))?/?", re.IGNORECASE
)
_BARE_ADDRESS = re.compile(r"(?:[a-z\d-]{1,63}\.){1,6}[a-z]{2,24}(?::\d+)?/\S*|[a-z\d.-]+\.(?:com|org|net)", re.I)
_SECONDS = {"second": 1, "day": 86_400, "week": 7 * 86_400, "month": 30 * 86_400, "year": 365 * 86_400}
_NUMBERS = re.compile(r"(?:(?:watch(?:es)?|number) )?#?\d{1,6}(?:[, ]+(?:and )?#?\d{1,6})*")
_FILLER = frozenset(("the", "my", "page", "feed", "repo", "package", "releases", "price", "of", "watch", "on", "for"))


def target_of(scope: str) -> Target:
    """What `scope` most likely is. A page may still turn out to be a feed."""
    if _ON_GITHUB.fullmatch(scope):
        return "github"
    if address_in(scope):
        return "page"
    if scope.lower().endswith((".opml", ".xml")):
        return "feeds"
    if lockfiles.format_of(scope) or scope.startswith(("/", "~", ".")):
        return "cves"
    return "github" if _REPOSITORY.fullmatch(scope) else "packages"


def address_in(scope: str) -> str | None:
    if is_web_url(scope):
        return normalise(scope)
    if _BARE_ADDRESS.fullmatch(scope) or (scope.lower().startswith("www.") and urls_in(scope)):
        return normalise(f"https://{scope}")
    return None


def repository_in(scope: str) -> str:
    name = found[1] if (found := _ON_GITHUB.match(scope)) else scope
    if not _REPOSITORY.fullmatch(name):
        raise InputError(f"“{shorten(scope, 80)}” is no GitHub repository. Name one as owner/name.")
    return name.lower().removesuffix(".git")


def package_named(scope: str) -> str:
    """As `system:name`, where the system may be empty."""
    if not (package := package_in(scope)):
        raise InputError(
            f"I can't tell what “{shorten(scope, 80)}” is. I watch a web address, a GitHub owner/name, "
            "a package such as npm:react or pypi:requests, a lock file, or the feeds in an OPML file."
        )
    return ":".join(package)


def lock_file(files: FileGuard, scope: str) -> Path:
    """A folder stands for the lock file in it. A link keeps its name, which tells the format."""
    if os.path.isdir(path := files.readable(scope)):  # noqa: PTH112 (it never raises)
        names = [name for name in lockfiles.NAMES if os.path.isfile(path / name)]  # noqa: PTH113
        if len(names) != 1:
            cure = f"Name one of {', '.join(names or lockfiles.NAMES)}."
            raise InputError(f"{path} has {'several lock files' if names else 'no lock file'}. {cure}")
        files.readable(path := path / names[0])
    elif not lockfiles.format_of(str(path)):
        path = files.readable(Path(scope).parent) / Path(scope).name
    if not lockfiles.format_of(str(path)):
        raise InputError(f"{path.name} is no lock file that I know. I read {', '.join(lockfiles.NAMES)}.")
    return path


def pace_of(typed: str) -> float | None:
    """In seconds."""
    text = typed.lower().removeprefix("every ").strip()
    if often := re.fullmatch(r"(once|twice) an? (hour|day|week|month)", text):
        return {"hour": 3600, **_SECONDS}[often[2]] / (2 if often[1] == "twice" else 1)
    said = read_timing(f"every {text}") or read_timing(text)
    return _SECONDS[said.every] * (said.count or 1) if said and said.every and not said.weekdays else None


def checked_pace(typed: str) -> float:
    seconds = float(typed) if typed.isdecimal() else pace_of(typed)
    if seconds is None or not SHORTEST_PACE.total_seconds() <= seconds <= LONGEST_PACE.total_seconds():
        raise InputError("Give a pace between a minute and a year, such as “15 minutes”, “6 hours” or “daily”.")
    return seconds


def meant_by(scope: str, rows: list[WatchRow]) -> list[WatchRow]:
    """By number, by what they watch, or by words that fit one thing only."""
    text = fold(scope)
    if text in ("all", "everything"):
        return rows
    if _NUMBERS.fullmatch(text):
        numbers = set(map(int, re.findall(r"\d+", text)))
        if missing := numbers - {row.number for row in rows}:
            raise InputError(f"There is no watch {min(missing)}. /watch lists them.")
        return [row for row in rows if row.number in numbers]
    spellings = {scope, address_in(scope), ":".join(package_in(scope) or ())}
    if target_of(scope) == "github":
        spellings.add(repository_in(scope))
    if exact := [row for row in rows if row.scope in spellings]:
        return exact
    if address := address_in(scope):  # A site stands for its feed, but a page not for one with a longer address.
        near = [row for row in rows if row.target == "feeds" and row.scope.startswith(address.rstrip("/") + "/")]
    else:
        words = [word.removeprefix("~") for word in text.split() if word not in _FILLER]
        near = [row for row in rows if words and all(word in fold(f"{row.title} {row.scope}") for word in words)]
    if not near:
        raise InputError(f"I am not watching “{shorten(scope, 200)}”. /watch lists what I watch.")
    if len({row.scope for row in near}) > 1:
        listed = shorten(", ".join(str(row.number) for row in near), 200)
        raise InputError(f"That fits watches {listed}. Give the number: /watch lists them.")
    return near
