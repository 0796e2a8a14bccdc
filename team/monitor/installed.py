"""The installed code, as the list of what may be told. It is read, and never imported or run."""

import ast
import builtins
import re
import socket
import sqlite3
import ssl
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import core
from core.log_entries import our_file
from core.logs import OURS

_PROJECT = Path(core.__file__).parent.parent
_LIBRARIES = tuple(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
_LIBRARY_FILE = re.compile(r".*/(?:site-packages|dist-packages|python3\.\d+|Lib)/(.+)")
_SOURCE_FILE = re.compile(r"(?:\w{1,80}/){0,12}\w{1,80}\.py", re.ASCII)
_NAME = re.compile(r"[\w./]{1,120}|<[a-z]{1,10}>")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\0-\x7f]+")
_CLASS = re.compile(rb"^ *class (\w+)\(([^)]*)\)", re.MULTILINE)
_EXCEPTIONAL = re.compile(rb"Error|Exception|Warning|Timeout")
_COMPILED_IN = (builtins, socket, sqlite3, ssl)
_NAMELESS = {
    ast.Module: "<module>",
    ast.Lambda: "<lambda>",
    ast.GeneratorExp: "<genexpr>",
    ast.ListComp: "<listcomp>",
    ast.SetComp: "<setcomp>",
    ast.DictComp: "<dictcomp>",
}


@dataclass(frozen=True)
class LogCall:
    wording: str
    """As the source has it, with `%s` where the values go."""
    line: int
    function: str


@dataclass(frozen=True)
class Source:
    lines: list[str]
    functions: dict[str, list[range]]
    log_calls: list[LogCall]


class Installed:
    """It remembers what it has read, so one serves for one cycle: she may be upgraded before the next."""

    def __init__(self) -> None:
        self.source = cache(_source)
        self._exceptions_in = cache(_exceptions_in)

    @cached_property
    def _words(self) -> set[str]:
        files = (file for package in OURS for file in (_PROJECT / package).rglob("*.py"))
        names = {name for file in files for name in (file.stem, *file.read_text(encoding="utf-8").split())}
        return {word.lower() for word in _WORD.findall(" ".join(names)) if word.isascii() and word.isalpha()}

    def masked(self, name: str) -> str:
        """A name from another version of her, with `…` for each word that her source lacks, as it lacks people's."""
        if not _NAME.fullmatch(name):
            return "…"
        return _WORD.sub(lambda word: word[0] if word[0].lower() in self._words else "…", name)

    def module(self, logger: str) -> tuple[str, str] | None:
        """The longest start of a logger's name that is a module, and its file."""
        parts = logger.split(".", 12)
        for length in range(len(parts), 0, -1):
            stem = "/".join(parts[:length])
            for file in (f"{stem}.py", f"{stem}/__init__.py"):
                if self.source(file):
                    return stem.replace("/", "."), file
        return None

    def has_exception(self, name: str, files: list[str]) -> bool:
        """In Python, in Penny, or in the packages of these files."""
        kinds = (vars(module).get(name) for module in _COMPILED_IN)
        if any(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
            return True
        packages = dict.fromkeys([*OURS, *(file.partition("/")[0] for file in reversed(files))])
        return name.isidentifier() and any(name in self._exceptions_in(package) for package in packages)


def is_ours(file: str) -> bool:
    return file.partition("/")[0] in OURS


def relative(path: str) -> str:
    """A frame's path without the folders that tell where, and for whom, it is installed."""
    if library := _LIBRARY_FILE.fullmatch(path.replace("\\", "/")):
        return library[1]
    return our_file(path) or re.split(r"[/\\]", path)[-1]


def _found(name: str) -> Path | None:
    roots = (_PROJECT,) if is_ours(name) else _LIBRARIES
    return next((root / name for root in roots if (root / name).exists()), None)


def _source(file: str) -> Source | None:
    try:
        if not (_SOURCE_FILE.fullmatch(file) and (path := _found(file))):
            return None
        text = path.read_text(encoding="utf-8")
        tree = ast.parse(text)
    except (OSError, SyntaxError, ValueError):
        return None
    source = Source(text.split("\n"), {}, [])
    for node, function in _nodes(tree, "<module>"):
        if name := _name_of(node):
            span = range(getattr(node, "lineno", 1), getattr(node, "end_lineno", len(source.lines)) + 1)
            source.functions.setdefault(name, []).append(span)
        match node:
            case ast.Call(ast.Attribute(attr="error" | "exception" | "critical"), [ast.Constant(str(wording)), *_]):
                source.log_calls.append(LogCall(wording, node.lineno, function))
    return source


def _nodes(node: ast.AST, function: str) -> Iterator[tuple[ast.AST, str]]:
    """Each with the function that it stands in."""
    yield node, function
    for child in ast.iter_child_nodes(node):
        yield from _nodes(child, _name_of(node) or function)


def _name_of(node: ast.AST) -> str | None:
    """What a traceback calls it, if it runs in a frame of its own."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return node.name
    return _NAMELESS.get(type(node))


def _exceptions_in(package: str) -> set[str]:
    if not (path := _found(package)):
        return set()
    files = [*path.rglob("*.py"), *path.rglob("*.pyi")] if path.is_dir() else [path]
    classes = (found for file in files for found in _CLASS.finditer(file.read_bytes()))
    return {found[1].decode() for found in classes if _EXCEPTIONAL.search(found[0])}
