"""The settings as they stand, source by source. It can be read and mended however broken they are."""

import os
from collections.abc import Iterable
from pathlib import Path

from core.environment import home_named_in, parse, text_of, without_blanks
from core.errors import InputError, SettingsError
from core.settings import OFF, Settings
from penny.operations import env_file
from penny.operations.env_file import Changes
from penny.operations.setup.validity import sift

ENVIRONMENT, NEARBY, SAVED, DEFAULT = "environment", "./.env", ".env", "default"


class Configuration:
    def __init__(self) -> None:
        self._process = without_blanks(os.environ)
        nearby = Path(NEARBY).absolute()
        self._nearby, self._unreadable_nearby = parse(text_of(nearby), nearby)
        self.home = home_named_in(self._nearby | self._process)
        self.path = self.home / ".env"
        if nearby.resolve() == self.path.resolve():
            self._nearby, self._unreadable_nearby = {}, []

    @property
    def saved(self) -> dict[str, str]:
        """Read each time, since the owner may change the file while a question waits."""
        return parse(text_of(self.path), self.path)[0]

    @property
    def overrides(self) -> dict[str, str]:
        return self._nearby | self._process | {"PENNY_HOME": str(self.home)}

    @property
    def values(self) -> dict[str, str]:
        return self.saved | self.overrides

    def origins(self) -> dict[str, str]:
        saved = {name: SAVED for name in self.saved if name != "PENNY_HOME"}
        return saved | dict.fromkeys(self._nearby, NEARBY) | dict.fromkeys(self._process, ENVIRONMENT)

    def problems(self) -> list[str]:
        unreadable = parse(text_of(self.path), self.path)[1]
        return [*self._unreadable_nearby, *unreadable, *sift(self.values)[1].values()]

    def supposing(self, changes: Changes) -> tuple[Settings, dict[str, str]]:
        """What `sift` gives if these changes held, whatever overrides them now."""
        return sift({name: value for name, value in {**self.values, **changes}.items() if value})

    def leaving_server(self, changes: Changes) -> dict[str, None]:
        """A model server's key goes with its address, or the next server would be sent it."""
        url = self.saved.get("LLM_API_URL", OFF)
        left = url.lower() != OFF and (changes.get("LLM_API_URL", url) or OFF).lower() == OFF
        return {"LLM_API_KEY": None} if left else {}

    def check(self, changes: Changes) -> None:
        """Refuses what the changes would break. What is broken already does not stand in their way."""
        before = sift(self.values)[1]
        after = self.supposing({name: value or self.overrides.get(name) for name, value in changes.items()})[1]
        if caused := [problem for name, problem in after.items() if changes.get(name) or name not in before]:
            raise InputError(" ".join(caused))

    def save(self, changes: Changes) -> None:
        self.check(changes)
        settings = self.supposing(changes)[0]
        changes = {name: value and _anchored(name, value, settings) for name, value in changes.items()}
        text = env_file.changed(text_of(self.path), changes)
        values, unreadable = parse(text, self.path)
        # A quote that was never closed would swallow what comes after it.
        if values != without_blanks({name: value or "" for name, value in {**self.saved, **changes}.items()}):
            raise SettingsError(" ".join([*unreadable[:1], f"Mend {self.path} first, with `penny config edit`."]))
        env_file.write(self.path, text)

    def overridden(self, names: Iterable[str]) -> list[str]:
        """A warning for each name whose saved value is not the one in force."""
        saved, origins = self.saved, self.origins()
        places = {ENVIRONMENT: "the environment", NEARBY: str(Path(NEARBY).absolute())}
        return [
            f"{name} is also set in {places[origins[name]]}, which wins. Remove it there."
            for name in names
            if origins.get(name) in places and self.overrides[name] != saved.get(name)
        ]


def _anchored(name: str, value: str, settings: Settings) -> str:
    """A relative path would mean another file wherever she is started."""
    parsed = getattr(settings, name.lower(), None)
    paths = parsed if isinstance(parsed, tuple) else (parsed,)
    return ",".join(map(str, paths)) if paths and all(isinstance(path, Path) for path in paths) else value
