"""The settings of backups."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from core.hours import time_of_day
from core.settings.base import Group
from core.settings.values import OFF, File, split


def _time(value: str) -> str:
    if value.lower() in (OFF, "off"):
        return OFF
    if time_of_day(value.lower()) is None:
        raise ValueError("it should be a time such as 02:30, or none")
    return value.lower()


def _recipient(value: str) -> str:
    if not re.fullmatch(r"age1[02-9ac-hj-np-z]{58}", value):
        raise ValueError("each entry should be a public key that age-keygen printed, which starts with age1")
    return value


class BackupSettings(Group):
    backup_folder: File | None = None
    """Where backups are kept. Default: `backups` in the data folder. Another disk is safer."""
    backup_time: Annotated[str, AfterValidator(_time)] = "02:30"
    """When the nightly backup is made, in your time zone. `none`: only on demand, and before a migration."""
    backup_keep: Annotated[int, Field(ge=1, le=10_000)] = 7
    """How many to keep of each kind: nightly, on demand, and before a migration."""
    backup_recipients: Annotated[tuple[Annotated[str, AfterValidator(_recipient)], ...], BeforeValidator(split)] = ()
    """Comma-separated age public keys to which backups are encrypted."""
    backup_passphrase: SecretStr | None = None
    """Encrypts backups where there are no recipients, and opens them again."""
