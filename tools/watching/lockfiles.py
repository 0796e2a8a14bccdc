"""The packages that a lock file pins. Those that it takes from a folder or from git are not OSV's business."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from core.errors import InputError, TooLargeError

MAX_PACKAGES = 20_000

_Pins = Iterator[tuple[str, str]]
"""Names and versions. A version is empty where none is pinned."""

_VERSION = re.compile(r"v?\d[\w.+!-]{0,100}")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*) *(?:\[[^]]*\])? *(?:\(?===? *([^\s;,)\\]+)|$|[<>~!@;])")


class Package(NamedTuple):
    ecosystem: str
    name: str
    version: str


def _npm(text: str) -> _Pins:
    def nested(holder: dict[str, Any]) -> _Pins:
        for name, entry in holder.get("dependencies", {}).items():
            version = entry.get("version", "")
            yield _at(version.removeprefix("npm:")) if version.startswith("npm:") else (name, version)
            yield from nested(entry)

    lock = json.loads(text)
    if "packages" not in lock:
        yield from nested(lock)
    for path, entry in lock.get("packages", {}).items():
        if "node_modules/" in path and not entry.get("link"):
            from_elsewhere = str(entry.get("resolved")).startswith(("git", "file:"))
            yield entry.get("name") or path.rpartition("node_modules/")[2], "" if from_elsewhere else entry["version"]


def _at(spec: str) -> tuple[str, str]:
    """`@scope/name@1.2`, in two."""
    name, _, rest = spec[1:].partition("@")
    return spec[:1] + name, rest


def _yarn(text: str) -> _Pins:
    name = ""
    for line in text.splitlines():
        if line[:1].strip() and not line.startswith("#"):
            name, source = _at(line.partition(",")[0].strip('": \t'))
            if source.startswith("npm:") and "@" in source[5:]:
                name = _at(source[4:])[0]
            elif not source or re.match("workspace:|file:|link:|portal:|git", source):
                name = ""
        elif name and (version := re.fullmatch(r'\s+"?version"?:? "?([^\s"]+)"?\s*', line)):
            yield name, version[1]
            name = ""


def _pnpm(text: str) -> _Pins:
    import yaml

    for lock in yaml.load_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        for key in (lock or {}).get("packages") or {}:
            if found := re.match(r"/?((?:@[^/]+/)?[^/@]+)[/@]([^(_]+)", key):
                yield found[1], found[2]


def _requirements(text: str) -> _Pins:
    for line in text.splitlines():
        if found := _REQUIREMENT.match(" ".join(line.partition("#")[0].split())):
            yield found[1], found[2] or ""


def _toml(text: str) -> _Pins:
    for entry in tomllib.loads(text).get("package", []):
        source = entry.get("source", {})
        if "registry" in source or source.get("type", "legacy" * (not source)) == "legacy":
            yield entry["name"], entry["version"]


def _cargo(text: str) -> _Pins:
    for entry in tomllib.loads(text).get("package", []):
        if entry.get("source", "").startswith(("registry+", "sparse+")):
            yield entry["name"], entry["version"]


def _pipenv(text: str) -> _Pins:
    for group, entries in json.loads(text).items():
        if group != "_meta":
            yield from ((name, entry.get("version", "").lstrip("=")) for name, entry in entries.items())


def _go(text: str) -> _Pins:
    """A line for `go.mod` alone names a version that is not built."""
    yield from re.findall(r"(?m)^[ \t]*(\S+)[ \t]+v([^\s/]+)[ \t]+h1:", text)


def _bundler(text: str) -> _Pins:
    for section in re.split(r"\n(?=[A-Z])", text):
        if section.lstrip().startswith("GEM"):
            yield from re.findall(r"(?m)^ {4}(\S+) \((\d[^)-]*)", section)


def _composer(text: str) -> _Pins:
    lock = json.loads(text)
    for entry in (*lock["packages"], *(lock.get("packages-dev") or ())):
        yield entry["name"], entry["version"].removeprefix("v")


_FORMATS: dict[str, tuple[str, Callable[[str], _Pins]]] = {
    "package-lock.json": ("npm", _npm),
    "npm-shrinkwrap.json": ("npm", _npm),
    "yarn.lock": ("npm", _yarn),
    "pnpm-lock.yaml": ("npm", _pnpm),
    "uv.lock": ("PyPI", _toml),
    "poetry.lock": ("PyPI", _toml),
    "Pipfile.lock": ("PyPI", _pipenv),
    "requirements.txt": ("PyPI", _requirements),
    "Cargo.lock": ("crates.io", _cargo),
    "go.sum": ("Go", _go),
    "Gemfile.lock": ("RubyGems", _bundler),
    "composer.lock": ("Packagist", _composer),
}
NAMES = tuple(_FORMATS)


def format_of(path: str) -> str | None:
    """Also for such names as `requirements-dev.txt`, `requirements/base.txt` and `yarn (1).lock`."""
    folder, _, name = path.lower().rpartition("/")
    if folder.endswith("requirements") and name.endswith(".txt"):
        return "requirements.txt"
    return next((known for known in NAMES if fnmatchcase(name, "*" + known.lower().replace(".", "*."))), None)


def packages_in(text: str, kind: str) -> tuple[list[Package], int]:
    """The pinned packages, and how many others there are."""
    import yaml

    ecosystem, read = _FORMATS[kind]
    try:
        if re.search(r"(?m)^<{7} ", text):
            raise InputError(f"That {kind} is in the middle of a merge conflict. Resolve it first.")
        pins = {(canonicalize_name(name) if ecosystem == "PyPI" else name.strip(), at) for name, at in read(text)}
        packages = sorted(Package(ecosystem, name, version) for name, version in pins if _VERSION.fullmatch(version))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, yaml.YAMLError):
        raise InputError(f"That {kind} is damaged, or is another kind of file. Have its tool write it again.") from None
    if not packages:
        raise InputError(f"That {kind} pins no package to an exact version, so there is nothing to look up.")
    if len(packages) > MAX_PACKAGES:
        raise TooLargeError(f"That {kind} has more than {MAX_PACKAGES:,} packages, which is my limit.")
    return packages, len(pins) - len(packages)
