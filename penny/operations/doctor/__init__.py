"""`penny doctor`. It takes no lock and changes nothing, so it serves whether or not she runs."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import aclosing
from functools import partial

from core.clock import Clock
from core.environment import read_environment
from core.errors import SettingsError
from core.settings import Settings
from penny.operations import probes
from penny.operations.doctor import configuration, folder, holder, models, storage
from penny.operations.probes import Finding, Outings, bounded
from penny.operations.setup.validity import sift
from tools.threads import detached

FILES_SECONDS = 30
DATABASE_SECONDS = 300


async def examine(clock: Clock) -> list[Finding]:
    try:
        environment = read_environment()
    except SettingsError as error:
        return [Finding.of("settings", "fail", error)]
    try:
        settings = Settings.load(environment)
    except SettingsError as error:
        return [configuration.bad(error), *await _without_settings(environment, clock)]
    outings = Outings()
    # First, since these name further secrets.
    findings = await _apart(settings, "settings", partial(configuration.values, settings, environment))
    findings += await _apart(settings, "your files", partial(configuration.own_files, settings, environment))
    async with aclosing(probes.open_model(settings, outings)) as model:
        for found in await asyncio.gather(
            _data(settings, clock),
            bounded("chroma", storage.chroma_server(settings, outings), FILES_SECONDS, settings),
            models.examine(settings, model, outings),
            bounded("search", probes.try_search(settings, outings), settings.fetch_timeout + 20, settings),
            *(probes.try_channel(name, settings, outings) for name in settings.channels),
        ):
            findings += found
    return findings + await bounded("running", holder.running(settings, outings), FILES_SECONDS, settings)


async def _without_settings(environment: Mapping[str, str], clock: Clock) -> list[Finding]:
    """A default in place of a bad setting could send something where the owner never meant it to go."""
    skipped = Finding("services", "warn", "Models, search and channels were not tried.", "Mend the settings first.")
    try:
        settings, _ = sift(environment)  # With her keys, which the findings must not show.
    except SettingsError:
        return [skipped]
    return [*await _data(settings, clock), skipped]


async def _data(settings: Settings, clock: Clock) -> list[Finding]:
    now = clock.now()
    return [
        *await _apart(settings, "permissions", partial(folder.permissions, settings)),
        *await _apart(settings, "disk", partial(folder.disk, settings)),
        *await _apart(settings, "database", partial(storage.examine, settings, now), DATABASE_SECONDS),
        *await _apart(settings, "backups", partial(folder.backups, settings, now)),
        *await _apart(settings, "errors", partial(folder.recent_errors, settings, now)),
    ]


async def _apart(
    settings: Settings, name: str, check: Callable[[], list[Finding]], seconds: float = FILES_SECONDS
) -> list[Finding]:
    """On a thread that can be left behind, since a dead network drive holds a read for ever."""
    return await bounded(name, detached(check), seconds, settings)
