"""MyPensieve's loadouts become personas. They are files, so the import of its memory does not cover them."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from core.definitions import read_text
from core.errors import PennyError
from memory.transfer.formats.pensieve import is_home
from nodes.personas import DEFAULT, Personas

_RENAMED = "pensieve"
"""Its `default`, since that name is built in here."""


class _Loadout(BaseModel, str_strip_whitespace=True):
    name: str = ""
    identity_prompt: str = Field(min_length=1)
    personality: str | None = None
    description: str | None = None


def bring_loadouts(folder: Path, personas: Personas) -> list[str]:
    """Gives what to tell the owner. A persona that is here already wins, and none is switched to."""
    if not is_home(folder):
        return []
    # It makes its first loadout only when the first persona command is run. Until then there is just the config.
    files = {path.parent.name.lower(): path for path in sorted(folder.glob("loadouts/*/meta.json"))}
    here = {persona.name for persona in personas.all()[0]}
    lines = []
    for theirs, path in (files or {DEFAULT: folder / "config.json"}).items():
        if (name := _RENAMED if theirs == DEFAULT else theirs) in here:
            continue
        try:
            if loadout := _read(path):
                voice = "\n\n".join(filter(None, [loadout.identity_prompt, loadout.personality]))
                called = "" if loadout.name.lower() == theirs else loadout.name
                personas.create(name, voice, called=called, description=loadout.description or "")
                lines.append(f"Added the persona {name}. To use it: penny persona switch {name}")
        except (ValueError, RecursionError):
            lines.append(f"Left out the persona in {path}: it is no JSON with an identity_prompt.")
        except PennyError as error:
            lines.append(f"Left out the persona in {path}. {error}")
    return lines


def _read(path: Path) -> _Loadout | None:
    found = json.loads(read_text(path))
    if path.name == "config.json" and isinstance(found, dict) and not (found := found.get("agent_persona")):
        return None
    return _Loadout.model_validate(found)
