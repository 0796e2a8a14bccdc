"""`penny open`, `pair`, `devices` and `extension`."""

import asyncio
import sys
import webbrowser
from pathlib import Path
from threading import Thread

from core.devices import Device
from core.environment import read_environment
from core.errors import InputError, PennyError
from penny.browser.pages import pack
from penny.cli.stopping import until_stopped
from penny.client import Client

_STARTING_SECONDS = 1


def pair(*, open_it: bool) -> None:
    asyncio.run(_pair(open_it))


async def _pair(open_it: bool) -> None:
    """A code lives in the running Penny, so if this process had to start her, it keeps her running."""
    async with Client(read_environment(), "browser") as client:
        code = (await client.request("POST", "/api/pairing-codes"))["code"]
        link = f"{client.address}/#pair={code}"
        if not open_it:
            print(f"Address: {client.address}\nCode:    {code}\nIt works once, for five minutes.", flush=True)
        elif await asyncio.to_thread(_opens, link):
            print(f"Opened {client.address}", flush=True)
        else:
            print(f"No browser could be started. Open this within five minutes:\n{link}", flush=True)
        if client.holder:
            notice = f"{client.holder.notice} " if client.holder.notice else ""
            print(f"{notice}Penny was not running, so she now runs here. Ctrl-C stops her.", file=sys.stderr)
            await until_stopped()


def _opens(link: str) -> bool:
    """Some browsers' commands return only once their window is closed, so one that still runs has worked."""
    worked: list[bool] = []
    opening = Thread(target=lambda: worked.append(webbrowser.open(link)), daemon=True)
    opening.start()
    opening.join(_STARTING_SECONDS)
    return opening.is_alive() or any(worked)


def devices(revoke: int | None) -> None:
    asyncio.run(_devices(revoke))


async def _devices(revoke: int | None) -> None:
    async with Client(read_environment(), "api") as client:
        if revoke is not None:
            await client.request("DELETE", f"/api/devices/{revoke}")
            print(f"Device {revoke} is signed out.")
            return
        paired = map(Device.model_validate, (await client.request("GET", "/api/devices"))["devices"])
        lines = [f"{each.id:>3}  {each.name}, last seen {each.last_seen.astimezone():%d %b %Y}" for each in paired]
        print("\n".join(lines) or "No browser is paired. `penny open` or `penny pair` pairs one.")


def extension(output: Path) -> None:
    path = output.expanduser()
    path = path / "penny.xpi" if path.is_dir() else path
    if path.exists() and path.suffix not in (".xpi", ".zip"):
        raise InputError(f"{path} is there already. Choose a name that ends in .xpi.")
    try:
        pack(path)
    except OSError as error:
        raise PennyError(f"Cannot write {path}: {error.strerror}. Choose another place with --output.") from error
    print(f"Wrote {path}. To try it, open about:debugging in Firefox, and choose This Firefox, Load Temporary Add-on.")
