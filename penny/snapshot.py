"""A memory to experiment on. It takes no lock, so Penny may be running, and nothing done to it reaches hers."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from core.clock import Clock
from core.errors import InputError, StorageError
from core.models import Model
from core.settings import OFF, Settings
from memory.file import copy_database, database_path, reading
from memory.indexes import Progress
from nodes.services import Services
from penny.home import SNAPSHOTS
from penny.wiring import open_services
from tools.verbs.trial import TrialFiles

_DATABASE = "penny.db"


@asynccontextmanager
async def open_snapshot(
    environment: Mapping[str, str], clock: Clock, progress: Progress | None = None
) -> AsyncIterator[Services]:
    """A copy of the owner's memory as it is now, with indexes of its own."""
    settings = Settings.load(environment)
    live = database_path(settings)
    if not live.is_file():
        raise InputError(f"There is no memory at {live}. Talk to Penny first, or set PENNY_HOME to her data folder.")
    with _folder(settings.penny_home) as folder:
        await asyncio.to_thread(copy_database, live, folder / _DATABASE)
        async with _open_in(folder, settings, environment, clock) as services:
            await services.indexes.catch_up(progress)
            yield services


@asynccontextmanager
async def open_rehearsal(environment: Mapping[str, str], clock: Clock, progress: Progress) -> AsyncIterator[Services]:
    """A copy that has the owner's model and search as well. Before her first start, it is empty."""
    settings = Settings.load(environment)
    live = database_path(settings)
    with _folder(settings.penny_home) as folder:
        if live.is_file():
            await asyncio.to_thread(copy_database, live, folder / _DATABASE)
        async with open_services(_moved(environment, folder), clock, is_copy=True) as services:
            await services.indexes.catch_up(progress)
            yield replace(services, files=TrialFiles(settings, folder / "workspace"), real_home=settings.penny_home)


@asynccontextmanager
async def open_blank(environment: Mapping[str, str], clock: Clock) -> AsyncIterator[Services]:
    """An empty memory, with the owner's embedder and parameters."""
    settings = Settings.load(environment)
    stored = await asyncio.to_thread(_stored_parameters, database_path(settings))
    with _folder(settings.penny_home) as folder:
        async with _open_in(folder, settings, {**environment, **stored}, clock) as services:
            yield services


@asynccontextmanager
async def _open_in(
    folder: Path, real: Settings, environment: Mapping[str, str], clock: Clock
) -> AsyncIterator[Services]:
    apart = _moved(environment, folder) | {"SEARCH_BACKENDS": OFF, "WEATHER_API_URL": OFF}
    async with open_services(apart, clock, is_copy=True) as services:
        # The chat model goes only now, because an embedding server's address and key may be taken from it.
        settings = services.settings.model_copy(update={"llm_api_url": OFF, "llm_vision_model": None})
        async with aclosing(Model(settings, services.memory.ledger, services.memory.runs, clock)) as no_model:
            files = TrialFiles(real, folder / "workspace")
            yield replace(services, settings=settings, model=no_model, files=files, real_home=real.penny_home)


def _moved(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in environment.items() if name not in ("DB_PATH", "CHROMA_URL")}
    return kept | {"PENNY_HOME": str(folder)}


@contextmanager
def _folder(home: Path) -> Iterator[Path]:
    """In the data folder, where forgetting finds what a killed process left behind."""
    try:
        for parent in (home, home / SNAPSHOTS):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = Path(mkdtemp(dir=home / SNAPSHOTS))
        (folder / _DATABASE).touch(mode=0o600)
    except OSError as error:
        raise StorageError(
            f"Cannot make a snapshot in {home / SNAPSHOTS}: {error.strerror}. Check the free space and the permissions."
        ) from error
    try:
        yield folder
    finally:
        with suppress(FileNotFoundError):  # Forgetting may have been here first.
            shutil.rmtree(folder)
        with suppress(OSError):  # Another snapshot may be open.
            folder.parent.rmdir()


def _stored_parameters(live: Path) -> dict[str, str]:
    if not live.is_file():
        return {}
    with reading(live) as source:
        return dict(source.execute("SELECT name, value FROM parameters"))
