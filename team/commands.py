"""What the command line does."""

import asyncio
import logging
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from core.clock import Clock
from core.environment import read_environment
from core.errors import InputError, SettingsError, StorageError
from core.logs import log_path, logging_to_file
from core.markup import printable
from team.agents import roster
from team.connection import connected
from team.settings import TeamSettings
from team.shift import Agent
from team.steps import Report
from tools.redaction import without_secrets

log = logging.getLogger(__name__)


def show(names: Sequence[str]) -> None:
    settings = TeamSettings.load(read_environment())
    for agent in _chosen(settings, names):
        facts = [f"every {agent.every.total_seconds() / 60:g} min", *(f"label {state}" for state in agent.states)]
        if grant := agent.grant:
            facts += [
                f"a run ends at {grant.seconds:g} s or ${grant.dollars:g}",
                *([] if grant.tools else ["no tools"]),
            ]
        lines = [f"{agent.does}.", f"Off. {agent.off}" if agent.off else " · ".join(facts)]
        if agent.grant and agent.grant.tools:
            lines.append(f"tools: {', '.join(agent.grant.tools)}")
        print(agent.name, *lines, sep="\n    ")


def token() -> None:
    async def fetched() -> str:
        async with connected(settings, Clock()) as project:
            return await project.token()

    settings = TeamSettings.load(read_environment())
    if not (settings.github_app_id and settings.github_app_private_key_path and settings.github_app_installation_id):
        raise SettingsError(
            "There is no GitHub App. Set GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY_PATH and GITHUB_APP_INSTALLATION_ID."
        )
    print(asyncio.run(fetched()))


def run(names: Sequence[str], *, once: bool, dry_run: bool, log_file: Path | None) -> bool:
    """Whether all went well."""
    settings = TeamSettings.load(read_environment())
    agents = _chosen(settings, names)
    if all(agent.off for agent in agents):
        raise SettingsError(f"The {agents[0].name} agent is off. {agents[0].off}")
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(_alone(settings.folder))
        if log_file or not dry_run:
            stack.enter_context(logging_to_file(_logging_to(settings, log_file or settings.folder / "team.log")))
        else:
            log.addHandler(logging.NullHandler())
        return asyncio.run(_run(settings, [agent for agent in agents if not agent.off], once, dry_run))


async def _run(settings: TeamSettings, agents: Sequence[Agent], once: bool, dry_run: bool) -> bool:
    """A signal cancels the cycle, which ends the programs that it started."""
    from team.running import open_team

    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    try:
        async with open_team(settings, Clock(), agents, partial(_tell, settings, once), dry_run=dry_run) as team:
            if not once:
                names = ", ".join(agent.name for agent in agents)
                _tell(settings, once, Report("team", "began", f"Watching {settings.github_repo} with {names}."))
                await team.run()
            return all(report.kind != "failed" for report in await team.cycle())
    except asyncio.CancelledError:
        return not once


def _tell(settings: TeamSettings, once: bool, report: Report) -> None:
    text = printable(without_secrets(settings, report.text))
    level = {"failed": logging.WARNING, "idle": logging.DEBUG, "resting": logging.DEBUG}.get(report.kind, logging.INFO)
    log.log(level, "%s: %s", report.agent, text)
    if once or level > logging.DEBUG:
        print(f"{report.agent}: {text}", flush=True)


def _chosen(settings: TeamSettings, names: Sequence[str]) -> list[Agent]:
    agents = roster(settings)
    if unknown := next((name for name in names if name not in agents), None):
        raise InputError(f"No agent is called “{unknown}”. There are {', '.join(agents)}.")
    return [agent for name, agent in agents.items() if name in names or not names]


def _logging_to(settings: TeamSettings, file: Path) -> TeamSettings:
    if (file := file.expanduser()).resolve() == log_path(settings).resolve():
        raise InputError(f"{file} is Penny's own log, which the monitor reads. Give --log-file another file.")
    return settings.model_copy(update={"log_file": file})


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Two teams would both see a job undone, and both do it."""
    lock = FileLock(folder / "lock", timeout=0)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StorageError(f"Another penny-team is using {folder}. Stop it first, or look with --dry-run.") from None
    except OSError as error:
        raise StorageError(f"Cannot use {folder}: {error.strerror}. Check TEAM_HOME.") from error
    try:
        yield
    finally:
        lock.release()
