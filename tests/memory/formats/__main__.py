"""`python -m tests.memory.formats` lives a day with Penny, and stores it in each format that has no file yet."""

import asyncio
import lzma
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from core.environment import read_environment
from core.settings import Settings
from memory.database import revisions
from memory.transfer.exporting import export
from penny.operations.backups.making import back_up
from tests import isolation
from tests.conftest import SetClock
from tests.household import Household, plan
from tests.memory.formats import STORED
from tests.memory.formats.test_formats import present_names
from tests.standins.model import ModelServer
from tests.standins.open_meteo import OpenMeteo
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

DAY = (
    "/profile Ada, London",
    "/private My bicycle is a blue Brompton. Grüße 🚲",
    "/config RUN_LOG_DAYS 45",
    "/remember I keep bees",
    "/like lighthouses",
    "/journal win: took the first honey",
    "/remind in 3 days move the car",
)


async def live(folder):
    with Site() as site, SearXNG() as searxng, ModelServer() as model, OpenMeteo() as meteo:
        world = Household(SetClock(), site, searxng, model, meteo)
        await world.start()
        for text in DAY:
            await world.say(text)
        url = world.publish("Skerry", "The Skerry lighthouse was built in 1874. It is 41 metres tall.")
        model.queue(plan("search", "Skerry lighthouse tall"), "It is 41 metres tall [1].")
        await world.say("How tall is the Skerry lighthouse?")
        await world.do("ingest", source=url)
        await world.do("monitor", target="page", scope=url)
        await export(world.memory, folder / "export")
        await world.stop()
    back_up(Settings.load(read_environment()), world.clock.now(), "manual", output=folder / "backup")
    database = lzma.compress((folder / "home" / "penny.db").read_bytes())
    made = (database, (folder / "export").read_bytes(), (folder / "backup").read_bytes())
    for name, content in zip(present_names(), made, strict=True):
        if not (STORED / name).exists():
            (STORED / name).write_bytes(content)
            print(f"Stored {name}, of revision {revisions()[0]}")


with TemporaryDirectory() as scratch:
    for inherited in isolation.inherited_settings():
        del os.environ[inherited]
    os.environ.update(isolation.quiet_environment(Path(scratch) / "home"))
    os.chdir(scratch)
    asyncio.run(live(Path(scratch)))
