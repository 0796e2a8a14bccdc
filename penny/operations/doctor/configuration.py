"""The settings, and the files that the owner writes."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from core.environment import read_file
from core.errors import InputError, SettingsError
from core.parameters import DECLARED, Parameters
from core.settings import Settings
from core.settings.roles import in_setting
from nodes.council.members import roster
from nodes.personas import Personas
from nodes.routing.rules import read_rules
from nodes.routing.skills.reading import read_skills
from nodes.verbs.registry import VERBS
from penny.home import Home
from penny.operations.probes import Finding, Outings
from tools.mcp import McpClient
from tools.mcp.declared import read_servers

_FOR_COMPOSE = re.compile(r"\w+_TAG|(?:COMPOSE|IMAGE|VLLM)_\w+|SIGNAL_MODE")
_MEND = "Mend it in the environment or in .env."


def env_files(settings: Settings) -> list[Path]:
    return list(dict.fromkeys([settings.penny_home / ".env", Path(".env").absolute()]))


def bad(error: SettingsError) -> Finding:
    return Finding("settings", "fail", str(error).removeprefix("Bad setting. ").removesuffix(f" {_MEND}"), _MEND)


def values(settings: Settings, environment: Mapping[str, str]) -> list[Finding]:
    settings.conceal([Home(settings.penny_home).token() or ""])
    findings = list(_unknown_names(settings))
    try:
        Parameters.parse({name: value for name, value in environment.items() if name in DECLARED})
    except InputError as error:
        findings.insert(0, Finding("settings", "fail", str(error), _MEND))
    return findings or [Finding("settings", "ok", "All are valid.")]


def _unknown_names(settings: Settings) -> Iterator[Finding]:
    home = settings.penny_home
    known = {name.upper() for name in Settings.model_fields | DECLARED}
    known |= {name for server in read_servers(home).servers.values() for name in server.variables}
    for member in roster(home).members:
        known |= {f"LLM_{in_setting(member.name)}_{part}" for part in ("API_KEY", "CONTEXT_TOKENS")}
    for path in env_files(settings):
        for name in sorted(read_file(path).keys() - known):
            if close := get_close_matches(name[:100], known, n=1, cutoff=0.8):
                yield Finding("settings", "warn", f"{name} in {path} is no setting.", f"Did you mean {close[0]}?")
            # The working folder's file may be another program's too.
            elif path.parent == home and not _FOR_COMPOSE.fullmatch(name):
                # A key that was pasted on a line of its own would count as a name.
                shown = name if re.fullmatch(r"[A-Z]{1,12}(_[A-Z]{1,12}){0,5}", name) else "A name"
                cure = "Remove it. What other programs read, such as HTTPS_PROXY, belongs in the environment."
                yield Finding("settings", "warn", f"{shown} in {path} is no setting.", cure)


def own_files(settings: Settings, environment: Mapping[str, str]) -> list[Finding]:
    """She skips a broken one and goes on, so each is a warning."""
    home, mcp = settings.penny_home, McpClient(settings, environment, Outings())
    declared, personas = mcp.declared(), Personas(home)
    problems = {
        "personas": personas.all()[1] or list(filter(None, [personas.active()[1]])),
        "skills": [skipped.why for skipped in read_skills(home, VERBS)[1]],
        "council": roster(home).problems,
        "rules": [problem for _, problem in read_rules(home, VERBS, declared).problems],
        "mcp servers": [*declared.problems, *filter(None, map(mcp.lacks, declared.servers.values()))],
    }
    return [
        Finding(name, "warn", problem, "She does without it until that is mended.")
        for name, found in problems.items()
        for problem in found
    ] or [Finding("your files", "ok", "No persona, skill, council, rule or server file is broken.")]
