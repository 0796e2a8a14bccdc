"""Whether this machine can spare the work."""

import asyncio
from contextlib import suppress

import psutil

from core.parameters import Parameters

_SAMPLE_SECONDS = 0.5


async def on_battery(parameters: Parameters) -> bool:
    if not parameters.background_on_battery:
        with suppress(AttributeError, OSError):  # Some platforms have no such sensor.
            battery = await asyncio.to_thread(psutil.sensors_battery)
            return battery is not None and battery.power_plugged is False
    return False


async def under_load(parameters: Parameters) -> bool:
    """A fresh sample, since a load average would still hold her own model's last run."""
    most = parameters.background_max_cpu_percent
    return most < 100 and await asyncio.to_thread(psutil.cpu_percent, _SAMPLE_SECONDS) > most
