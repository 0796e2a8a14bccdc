"""A package's releases, from deps.dev."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from packaging.utils import canonicalize_name
from pydantic import BaseModel, Field, ValidationError

from core.errors import FetchError, InputError
from core.settings import OFF
from tools.plain import plain_line
from tools.watching.sighting import Sighting, State, reply_of, unreadable
from tools.web import ServiceError, Web

SYSTEMS = ("npm", "pypi", "cargo", "go", "maven", "nuget", "rubygems")
ALIASES = {system: system for system in SYSTEMS} | {
    "node": "npm", "pip": "pypi", "python": "pypi", "crate": "cargo", "crates": "cargo", "rust": "cargo",
    "golang": "go", "gem": "rubygems", "ruby": "rubygems",
}  # fmt: skip

_NAMES = ("deps.dev", "DEPS_DEV_API_URL")
_MAX_BYTES = 30_000_000
_MOST_REMEMBERED = 200
_SYSTEM = rf"(?P<system>{'|'.join(ALIASES)})(?:\.io)?"
_NAME = r"(?P<name>@?\w[\w./:~-]{0,213})(?:(?:@|==)[\w.^~+-]{1,60})?"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"(?:pkg:|the )?{_SYSTEM}(?: package |[:/] ?| ){_NAME}",
        rf"(?:the )?(?:package )?{_NAME}(?: package)? (?:on |from |in |\(){_SYSTEM}\)?",
        rf"(?P<system>){_NAME}",
    )
]


class _Key(BaseModel):
    version: str


class _Version(BaseModel):
    key: _Key = Field(alias="versionKey")
    is_default: bool = Field(default=False, alias="isDefault")
    published: str = Field(default="", alias="publishedAt")


class _Package(BaseModel):
    versions: list[_Version] = Field(min_length=1)


def package_in(typed: str) -> tuple[str, str] | None:
    """The system, which is empty if none is named, and the name."""
    if not (found := next(filter(None, (spelling.fullmatch(typed) for spelling in _SPELLINGS)), None)):
        return None
    name = found["name"]
    system = ALIASES.get(found["system"].lower(), "npm" * name.startswith("@"))
    return system, canonicalize_name(name) if system == "pypi" else name


@dataclass(frozen=True)
class DepsDev:
    web: Web
    url: str

    async def system_of(self, name: str) -> str:
        """For a name that only one system has."""
        systems = [system for system in SYSTEMS if await self._versions(system, name)]
        if not systems:
            raise InputError(f"deps.dev knows no package called {name}. Check the spelling.")
        if len(systems) > 1:
            choices = " or ".join(f"{system}:{name}" for system in systems)
            raise InputError(f"There is more than one package called {name}. Say which: {choices}.")
        return systems[0]

    async def look(self, system: str, name: str, before: State | None) -> Sighting:
        if not (versions := await self._versions(system, name)):
            raise InputError(f"deps.dev knows no {system} package called {name}. Check the spelling.")
        current = max(versions, key=lambda each: (each.is_default, each.published))
        version = plain_line(current.key.version, 100)
        seen: list[str] = before["seen"] if before else []
        # When a release is withdrawn, the default goes back to an older one.
        is_new = before is not None and version not in seen and not "" < current.published < before["published"]
        return Sighting(
            f"{name} ({system})",
            f"The latest version is {version}.",
            {"seen": [*dict.fromkeys([version, *seen])][:_MOST_REMEMBERED], "published": current.published},
            f"https://deps.dev/{system}/{quote(name, safe='')}/{quote(version, safe='')}",
            headline=f"Version {version} is out. The one before was {seen[0]}." if is_new else "",
            facts={"version": version},
        )

    async def _versions(self, system: str, name: str) -> list[_Version]:
        if self.url == OFF:
            raise InputError("Watching packages is turned off. To turn it on, unset DEPS_DEV_API_URL.")
        address = f"{self.url}/v3/systems/{system}/packages/{quote(name, safe='')}"
        try:
            fetched = await self.web.ask(address, {}, purpose="watch", sent=f"{system}:{name}", max_bytes=_MAX_BYTES)
            return [] if fetched.status == 404 else _Package.model_validate(reply_of(*_NAMES, fetched)).versions
        except ValidationError:
            raise unreadable(*_NAMES) from None
        except ServiceError as error:
            raise FetchError(f"I couldn't ask deps.dev: {error}") from None
