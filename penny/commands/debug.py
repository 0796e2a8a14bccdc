"""`/debug`: the state that she is in."""

import asyncio
import json
import subprocess
from contextlib import suppress
from datetime import timedelta
from importlib import metadata
from pathlib import Path

import psutil

from core.errors import StorageError
from core.markup import escape
from nodes.services import Services
from nodes.timing.wording import short_day, stamp
from penny import __version__
from penny.commands.call import Call, Command
from penny.commands.model import describe
from penny.machine import on_battery
from penny.operations.backups.shelf import backups_in
from penny.scheduler import JOBS, left_today

_LOSSES_SHOWN_FOR = timedelta(days=30)


async def _run(call: Call) -> str:
    services = call.services
    uptime = services.clock.now() - call.started
    behind = len(await services.memory.inbox.waiting()) - 1
    unconfirmed = ", ".join(f"{n:,} for {name}" for name, n in (await services.memory.deliveries.waiting()).items())
    embedder = services.embedder
    facts = {
        "Version": __version__,
        "Commit": await asyncio.to_thread(_commit),
        "Uptime": str(timedelta(seconds=int(uptime.total_seconds()))),
        "Model": describe(await services.model.status()),
        "Embeddings": f"keywords alone. {embedder.problem}" if embedder.problem else embedder.name or "keywords alone",
        "Index": await services.indexes.state(),
        "Search": ", ".join(services.search.names) or "off",
        "Channels": ", ".join([*call.lines, "browser", "terminal", "API"]),
        **{name.title(): line.state for name, line in call.lines.items()},
        "Waiting": f"{behind} in the inbox, {unconfirmed or 'none'} in the outbox",
        "Never delivered": await _never_delivered(services),
        "Background": await _background(services),
        "Schedules": await _schedules(services),
        "Last backup": await _last_backup(services),
        "Messages": f"{await services.memory.messages.count():,}",
        "Memory use": _memory_use(),
        "Data": services.settings.penny_home,
    }
    return "\n".join(f"- **{name}:** {escape(str(value))}" for name, value in facts.items() if value)


async def _background(services: Services) -> str:
    runs, left = services.memory.runs, await left_today(services)
    zone = (await services.now()).tzinfo
    states = []
    for job in JOBS:
        if await runs.unfinished(job.graph):
            states.append(f"{job.graph} is waiting to go on")
        elif last := await runs.latest(job.graph):
            ending = "failed" if last.outcome == "failed" else "ran"
            states.append(f"{job.graph} last {ending} on {stamp(last.started, zone)}")
        else:
            states.append(f"{job.graph} has not run")
    paused = " Paused while on battery." if await on_battery(services.parameters) else ""
    return f"{'; '.join(states)}. Left today: {', '.join(f'{n:,} {name}' for name, n in left.items())}.{paused}"


async def _schedules(services: Services) -> str:
    rows = await services.memory.schedules.all(await services.now())
    return f"{len(rows):,} set, {sum(row.failing for row in rows):,} failing" if rows else ""


async def _last_backup(services: Services) -> str:
    if services.is_trial:
        return ""
    try:
        made = await asyncio.to_thread(backups_in, services.settings)
    except StorageError as error:
        return str(error)
    last = made[0].time.astimezone((await services.now()).tzinfo) if made else None
    return f"{short_day(last)} at {last:%H:%M}" if last else "none yet"


async def _never_delivered(services: Services) -> str:
    now = await services.now()
    if not (losses := await services.memory.deliveries.given_up(now - _LOSSES_SHOWN_FOR)):
        return ""
    last = losses[0]
    when = stamp(last.time, now.tzinfo)
    return (
        f"{len(losses):,} in {_LOSSES_SHOWN_FOR.days} days. The last was for {last.channel}, on {when}. {last.problem}"
    )


def _commit() -> str:
    root = Path(__file__).parents[2]
    with suppress(OSError, subprocess.SubprocessError, metadata.PackageNotFoundError, KeyError):
        if (root / ".git").exists():
            return subprocess.check_output(
                ["git", "-C", root, "rev-parse", "--short", "HEAD"], text=True, timeout=5
            ).strip()
        installed_from = json.loads(metadata.distribution("penny-companion").read_text("direct_url.json") or "{}")
        return str(installed_from["vcs_info"]["commit_id"][:7])
    return "unknown"


def _memory_use() -> str:
    process = psutil.Process()
    use = f"{process.memory_info().rss / 1e6:,.0f} MB"
    with suppress(psutil.Error):
        if children := sum(child.memory_info().rss for child in process.children()):
            use += f", and {children / 1e6:,.0f} MB in child processes"
    return use


DEBUG = Command(
    "debug", "", "Show the version, uptime, model, channels, background work, last backup and memory use.", _run
)
