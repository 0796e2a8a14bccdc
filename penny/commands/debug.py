"""`/debug`: the state that she is in."""

import asyncio
import json
import subprocess
from contextlib import suppress
from datetime import timedelta
from importlib import metadata
from pathlib import Path

import psutil

from core.markup import escape
from penny import __version__
from penny.commands.call import Call, Command
from penny.commands.model import describe


async def _run(call: Call) -> str:
    services = call.services
    uptime = services.clock.now() - call.started
    behind = len(await services.memory.inbox.waiting()) - 1
    unconfirmed = len(await services.memory.outbox.unconfirmed("terminal"))
    embedder = services.embedder
    facts = {
        "Version": __version__,
        "Commit": await asyncio.to_thread(_commit),
        "Uptime": timedelta(seconds=int(uptime.total_seconds())),
        "Model": describe(await services.model.status()),
        "Embeddings": f"keywords alone. {embedder.problem}" if embedder.problem else embedder.name or "keywords alone",
        "Index": await services.indexes.state(),
        "Search": ", ".join(services.search.names) or "off",
        "Channels": "terminal, API",
        "Background": f"{behind} waiting in the inbox, {unconfirmed} in the outbox; nothing else runs",
        "Messages": f"{await services.memory.messages.count():,}",
        "Memory use": _memory_use(),
        "Data": services.settings.penny_home,
    }
    return "\n".join(f"- **{name}:** {escape(str(value))}" for name, value in facts.items())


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


DEBUG = Command("debug", "", "Show the version, uptime, model, channels and memory use.", _run)
