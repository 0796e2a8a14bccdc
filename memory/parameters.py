"""The runtime parameters in force: the database's value, else the environment's, else the default."""

import logging
from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from core.clock import Clock
from core.errors import InputError, SettingsError
from core.parameters import DECLARED, Parameters
from memory.database import Database, Store, transaction
from memory.schema import ParameterRow

log = logging.getLogger(__name__)


class ParameterStore(Store):
    def __init__(self, database: Database, clock: Clock, environment: Mapping[str, str]) -> None:
        super().__init__(database, clock)
        self._environment = {name: value for name, value in environment.items() if name in DECLARED}
        self._stored: dict[str, str] = {}
        self.unset: Parameters
        """What a reset goes back to."""
        try:
            self.current = self.unset = Parameters.parse(self._environment)
        except InputError as error:
            raise SettingsError(f"Bad setting. {error} Mend it in the environment or in .env.") from None

    def origin(self, name: str) -> str:
        return "set here" if name in self._stored else "environment" if name in self._environment else "default"

    async def load(self) -> None:
        self._stored = await self._read()
        self.current = Parameters.parse(self._environment | self._stored)

    async def set(self, name: str, value: str) -> None:
        await self._write(name, Parameters.parse({name: value}).value(name))
        await self.load()

    async def reset(self, name: str) -> None:
        await self._write(name, None)
        await self.load()

    @transaction
    def _read(self, session: Session) -> dict[str, str]:
        stored = {}
        for row in session.scalars(select(ParameterRow)):
            try:
                Parameters.parse({row.name: row.value})
                stored[row.name] = row.value
            except InputError:
                log.warning("The stored value of %s is out of range, and is not used", row.name)
        return stored

    @transaction
    def _write(self, session: Session, name: str, value: str | None) -> None:
        session.execute(delete(ParameterRow).filter_by(name=name))
        if value is not None:
            session.add(ParameterRow(name=name, value=value))
