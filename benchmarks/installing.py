"""Penny as others get her: a built wheel and a git URL, each in a new environment, far from this checkout.

The wheel keeps to constraints.txt, as the image does. The URL gives the last commit with the newest libraries, as
pipx does. Libraries are downloaded, by uv if it is on the PATH and otherwise by pip.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import httpx

from benchmarks.report import Figure
from tests.daemon import eventually
from tests.household import is_plan, plan
from tests.isolation import inherited_settings, quiet_environment
from tests.standins.model import ModelServer
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

ROOT = Path(__file__).parents[1]
ANSWER = "It is 41 metres tall [1]."


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(_measure)


def _measure() -> list[Figure]:
    with Site() as site, SearXNG() as searxng, ModelServer(script=_script) as model, TemporaryDirectory() as name:
        folder = Path(name)
        url = site.article("/skerry", "Skerry", "The Skerry lighthouse was built in 1874. It is 41 metres tall.")
        searxng.results = [{"url": url, "title": "Skerry"}]
        stand_ins = {"LLM_API_URL": model.url, "FETCH_ALLOW_HOSTS": site.host}
        stand_ins |= {"SEARCH_BACKENDS": "searxng", "SEARXNG_URL": searxng.url}

        _run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
        [wheel] = folder.glob("*.whl")
        figures = [Figure("wheel: size, MB", wheel.stat().st_size / 1e6)]
        ways: dict[str, list[str | Path]] = {
            "wheel": ["--constraint", ROOT / "constraints.txt", wheel],
            "git": [f"git+{ROOT.as_uri()}"],
        }
        for way, wanted in ways.items():
            installed = _install(folder / way, wanted, stand_ins)
            figures += [
                Figure(f"{way}: files of the last commit that are missing", len(_missing(installed)), at_most=0),
                *(Figure(f"{way}: {what}", worked, at_least=1) for what, worked in _tried(installed, url)),
            ]
    return figures


@dataclass(frozen=True)
class Installed:
    folder: Path
    environment: dict[str, str]

    def penny(self, *arguments: str) -> str:
        return _run(self.folder / "venv/bin/penny", *arguments, cwd=self.folder, env=self.environment)

    @contextmanager
    def serving(self) -> Iterator[httpx.Client]:
        address, command = self.folder / "home/address", (self.folder / "venv/bin/penny", "serve")
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, stderr=subprocess.PIPE) as process:
            try:
                eventually(lambda: address.exists() or process.poll() is not None, seconds=300)
                assert process.poll() is None, process.communicate()[1].decode()
                with httpx.Client(base_url=address.read_text(), timeout=90, trust_env=False) as browser:
                    yield browser
            finally:
                process.terminate()


def _install(folder: Path, wanted: list[str | Path], stand_ins: dict[str, str]) -> Installed:
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    if uv := shutil.which("uv"):
        _run(uv, "pip", "install", "--python", python, *wanted, cwd=folder)
    else:
        _run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *wanted, cwd=folder)
    left_out = {*inherited_settings(), "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV"}
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    return Installed(folder, environment | quiet_environment(folder / "home") | stand_ins)


def _missing(installed: Installed) -> list[str]:
    """Prompts, migrations, example skills and pages are among them."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    committed = _run("git", "ls-tree", "-r", "--name-only", "HEAD", *packages, cwd=ROOT).splitlines()
    [libraries] = installed.folder.glob("venv/lib/python*/site-packages")
    return [name for name in committed if not (libraries / name).is_file()]


def _tried(installed: Installed, source: str) -> Iterator[tuple[str, bool]]:
    with installed.serving() as browser:
        reply = json.loads(installed.penny("ask", "--json", "How tall is the Skerry lighthouse?"))
        cited = [each["url"] for each in reply["sources"]]
        yield "answers from a new database, with its source", (reply["text"], cited) == (ANSWER, [source])

        linked = re.findall(r'(?:href|src)="([\w./-]+)"', browser.get("/").text)
        served = [browser.get(f"/{path}").is_success for path in linked]
        yield "serves the web app and all that it links to", bool(served) and all(served)

        installed.penny("skill", "add", "weekly-review")
        yield "adds an example skill", "weekly-review" in installed.penny("skill", "list")

        (profile := installed.folder / "hermes").mkdir()
        installed.penny("hermes", "install", "--home", str(profile))
        script = profile / "plugins/penny/penny_auth.py"
        yield "installs a Hermes plugin that runs", "login" in _run(sys.executable, "-I", "-S", script, "--help")

    installed.penny("extension")
    with ZipFile(installed.folder / "penny.xpi") as add_on:
        yield "writes the add-on", {"manifest.json", "index.html", *linked} <= set(add_on.namelist())


def _script(body: dict[str, Any]) -> object:
    return plan("search", "Skerry lighthouse tall") if is_plan(body) else ANSWER


def _run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout
