"""Whether this machine can spare the work, and giving back what she no longer needs of it."""

import asyncio
import ctypes
import sys
from contextlib import suppress

import psutil

from core.parameters import Parameters

_SAMPLE_SECONDS = 0.5
_M_ARENA_MAX = -8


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


def keep_one_heap() -> None:
    """glibc would give each thread a heap of its own, whose free end `give_back_memory` does not reach."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


async def give_back_memory() -> None:
    """glibc keeps what was freed, such as the tens of megabytes that loading the embedder takes, until it is asked."""
    await asyncio.to_thread(_call_glibc, "malloc_trim", ctypes.c_size_t(0))


def _call_glibc(name: str, *arguments: object) -> None:
    """Other systems have no such function, and no need of it."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
