"""One headless run of the Claude CLI: only the tools named, a time limit, a spending limit, and no GitHub token."""

import json
import shutil
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.clock import Clock
from core.errors import PennyError, SettingsError, SpentError
from core.text import shorten
from team.notebook import Notebook
from team.settings import TeamSettings
from team.tether import run_tethered
from tools.programs import Ended, inherited
from tools.redaction import without_secrets

M = TypeVar("M", bound=BaseModel)

_KEYS_TO_THE_SESSION = ("SSH_AUTH_SOCK", "GNUPGHOME", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY")
_NETWORK = ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "CLAUDE_CONFIG_DIR")
# The CLI reads a path only in a rule for `Read` or `Edit`, and applies it to these tools.
_COVERED = {"Read": "Read,Glob,Grep", "Edit": "Edit,Write"}
_REQUEST_REFUSED = (400, 413)
_SHORTFALLS = {
    "error_max_budget_usd": "The agent reached its spending limit. Split the issue, or raise the limit.",
    "error_max_turns": "The agent ran out of turns. Split the issue.",
}


class AgentError(PennyError):
    """The CLI gave no usable answer."""


class UnavailableError(AgentError):
    """No job is to blame: the API is down, or refuses the login."""


@dataclass(frozen=True)
class Grant:
    seconds: float
    dollars: float
    tools: tuple[str, ...] = ()
    """Rules such as `Read(./**)` or `Bash(make check)`. A tool that none covers does not exist; all else is denied."""


class Spending(BaseModel):
    day: date | None = None
    dollars: float = 0


class _Result(BaseModel):
    subtype: str
    is_error: bool = False
    result: str = ""
    structured_output: Any = None
    total_cost_usd: float | None = None
    api_error_status: int | None = None
    errors: list[Any] = []


def bare_environment() -> dict[str, str]:
    """For an agent and the code that it wrote: no setting, and no way to the owner's key agents or desktop."""
    return {name: value for name, value in inherited(*_NETWORK).items() if name not in _KEYS_TO_THE_SESSION}


class Claude:
    def __init__(self, settings: TeamSettings, clock: Clock, notebook: Notebook) -> None:
        self._settings = settings
        self._clock = clock
        self._notebook = notebook

    def spent_today(self) -> float:
        spending = self._notebook.read("spending", Spending)
        return spending.dollars if spending.day == self._clock.now().date() else 0

    async def ask(self, grant: Grant, role: str, prompt: str, shape: type[M], folder: Path | None) -> M:
        command = self._command(grant, role, shape)
        before = self.spent_today()
        if before + grant.dollars > self._settings.team_daily_usd:
            raise SpentError(
                f"${before:.2f} is spent today, and a run of ${grant.dollars:g} would pass TEAM_DAILY_USD."
            )
        self._note(before + grant.dollars)  # A run that is killed tells no cost, so it counts in full.
        given = without_secrets(self._settings, prompt).encode(errors="replace")
        ended = await run_tethered(command, folder, self._environment(grant), grant.seconds, given=given)
        if ended.status is None:
            raise AgentError(f"The agent was stopped after {grant.seconds:g} s. Split the issue, or allow more time.")
        result = _result_in(ended.output)
        if result and result.total_cost_usd is not None:
            self._note(before + max(result.total_cost_usd, 0))
        return self._answer(ended, result, shape)

    def _command(self, grant: Grant, role: str, shape: type[BaseModel]) -> list[str]:
        if not (program := shutil.which(Path(self._settings.claude_cli_path).expanduser())):
            raise SettingsError(f"There is no Claude CLI at {self._settings.claude_cli_path}. Set CLAUDE_CLI_PATH.")
        named = dict.fromkeys(rule.partition("(")[0] for rule in grant.tools)
        options = {
            "--output-format": "json",
            "--json-schema": json.dumps(shape.model_json_schema()),
            "--append-system-prompt": role,
            "--max-budget-usd": f"{grant.dollars:g}",
            # `--allowedTools` only approves; `--tools` is what restricts.
            "--tools": ",".join(_COVERED.get(name, name) for name in named),
            "--permission-mode": "dontAsk",
            # A branch could otherwise bring hooks and permissions of its own.
            "--setting-sources": "",
        }
        if grant.tools:
            options["--allowedTools"] = ",".join(grant.tools)
        if self._settings.team_model:
            options["--model"] = self._settings.team_model
        parts = [part for option in options.items() for part in option]
        return [str(Path(program).absolute()), "-p", "--strict-mcp-config", *parts]

    def _environment(self, grant: Grant) -> dict[str, str]:
        """One login only: the API key would win over the subscription's token, and be billed."""
        environment = bare_environment() | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        # Or the CLI would stop `make check` after two minutes.
        environment |= dict.fromkeys(("BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS"), f"{grant.seconds * 1000:.0f}")
        if token := self._settings.claude_code_oauth_token:
            environment["CLAUDE_CODE_OAUTH_TOKEN"] = token.get_secret_value()
        elif key := self._settings.anthropic_api_key:
            environment["ANTHROPIC_API_KEY"] = key.get_secret_value()
        return environment

    def _answer(self, ended: Ended, result: _Result | None, shape: type[M]) -> M:
        if not result:
            said = self._told((ended.errors or ended.output).decode(errors="replace"))
            raise AgentError(f"The Claude CLI ended with status {ended.status} and no result: {said}")
        if result.subtype != "success":
            raise AgentError(_SHORTFALLS.get(result.subtype) or f"The agent failed: {self._told(str(result.errors))}")
        if result.is_error:
            kind = AgentError if result.api_error_status in _REQUEST_REFUSED else UnavailableError
            raise kind(f"Claude's API failed ({result.api_error_status}): {self._told(result.result)}")
        try:
            if result.structured_output is None:
                return shape.model_validate_json(result.result)
            return shape.model_validate(result.structured_output)
        except ValidationError:
            raise AgentError("The agent's answer was empty, or not in the form that was asked for.") from None

    def _told(self, text: str) -> str:
        return shorten(" ".join(without_secrets(self._settings, text).split()), 300) or "it said nothing"

    def _note(self, dollars: float) -> None:
        self._notebook.write("spending", Spending(day=self._clock.now().date(), dollars=dollars))


def _result_in(output: bytes) -> _Result | None:
    """A wrapper or an update notice may print lines before it."""
    for candidate in (output, *reversed(output.splitlines())):
        try:
            return _Result.model_validate_json(candidate)
        except ValidationError:
            continue
    return None
