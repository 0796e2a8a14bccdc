"""Small JSON files of what GitHub does not know. Losing one costs time or money, but never makes a duplicate."""

import logging
import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from core.errors import StorageError

M = TypeVar("M", bound=BaseModel)

log = logging.getLogger(__name__)

_KEPT_ANSWERS = 20


class _Answers(BaseModel):
    by_key: dict[str, JsonValue] = {}


class Notebook:
    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        self._folder = folder
        self._read_only = read_only

    def read(self, page: str, shape: type[M]) -> M:
        """Every field of `shape` has a default, which serves where the page is missing or damaged."""
        path = self._folder / f"{page}.json"
        try:
            return shape.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return shape()
        except ValidationError:
            log.warning("%s is damaged, so it starts afresh.", path)
            return shape()
        except OSError as error:
            raise StorageError(f"Cannot read {path}: {error.strerror}. Check TEAM_HOME.") from error

    def write(self, page: str, value: BaseModel) -> None:
        if self._read_only:
            return
        path, draft = self._folder / f"{page}.json", self._folder / f"{page}.new"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(value.model_dump_json(indent=1).encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise StorageError(f"Cannot write {path}: {error.strerror}. Check TEAM_HOME.") from error

    def answer(self, key: str, shape: type[M]) -> M | None:
        try:
            return shape.model_validate(self.read("answers", _Answers).by_key.get(key))
        except ValidationError:
            return None

    def keep_answer(self, key: str, answer: BaseModel) -> None:
        answers = [*self.read("answers", _Answers).by_key.items(), (key, answer.model_dump(mode="json"))]
        self.write("answers", _Answers(by_key=dict(answers[-_KEPT_ANSWERS:])))
