"""What every node is handed."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone

from core.approval import Approver
from core.clock import Clock
from core.models import Embedder, Model
from core.parameters import Parameters
from core.settings import Settings
from memory.indexes import Indexes
from memory.profile import Profile
from memory.recall import Recall
from memory.stores import Memory
from tools.browsing import Browsing
from tools.mcp import McpClient
from tools.reading import Reader
from tools.search import Search
from tools.verbs import FileGuard
from tools.weather import Weather
from tools.web import Web


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    memory: Memory
    model: Model
    embedder: Embedder
    indexes: Indexes
    recall: Recall
    approver: Approver
    web: Web
    search: Search
    reader: Reader
    browsing: Browsing
    weather: Weather
    files: FileGuard
    mcp: McpClient
    real_home: Path | None = None
    """Set where the memory is one to try things out in, and so lies in a folder of its own."""

    @property
    def owners_home(self) -> Path:
        """Where the owner's personas, skills and council members are."""
        return self.real_home or self.settings.penny_home

    @property
    def is_trial(self) -> bool:
        """Whether this is test mode or Studio, where nothing runs unasked and so nothing may be promised."""
        return self.real_home is not None

    @property
    def parameters(self) -> Parameters:
        return self.memory.parameters.current

    def in_role(self, role: str) -> "Services":
        """The same services, with that role's model."""
        return replace(self, model=self.model.for_role(role))

    async def now(self) -> datetime:
        """In the owner's zone."""
        return self.local_time(await self.memory.profile.get())

    def local_time(self, profile: Profile) -> datetime:
        """Now, in the profile's zone, else in `TZ`, else in the system's."""
        name = profile.zone or self.settings.tz
        return self.clock.now().astimezone(ZoneInfo(name) if name else _system_zone())


@cache
def _system_zone() -> tzinfo | None:
    try:
        return get_localzone()
    except (ZoneInfoNotFoundError, ValueError):
        return None  # The C library's idea of local time serves.
