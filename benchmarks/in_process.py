"""A Penny in the benchmark's own process, among stand-ins."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from core.clock import Clock
from tests.household import Household
from tests.isolation import own_environment, quiet_environment
from tests.standins.model import ModelServer
from tests.standins.open_meteo import OpenMeteo
from tests.standins.searxng import SearXNG
from tests.standins.site import Site


class _StillClock(Clock):
    runs_by_itself = False


@contextmanager
def isolated() -> Iterator[Path]:
    """A scratch folder that also holds her home. It is the working folder, so that no `.env` of yours is read."""
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        mock.patch.dict(os.environ, own_environment() | quiet_environment(Path(folder) / "home"), clear=True),
    ):
        yield Path(folder)


@contextmanager
def household() -> Iterator[tuple[Household, Path]]:
    """Not started yet."""
    with isolated() as folder, Site() as site, SearXNG() as searxng, ModelServer() as model, OpenMeteo() as meteo:
        yield Household(_StillClock(), site, searxng, model, meteo), folder
