"""The data folder: who may read it, the room that is left, its backups and its log."""

import os
import shlex
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from core.environment import read_file
from core.logs import log_path
from core.settings import OFF, Settings
from memory.file import database_path
from penny.operations.backups.shelf import backups_in, shelf_of
from penny.operations.doctor.configuration import env_files
from penny.operations.doctor.storage import first_use
from penny.operations.errors import troubles
from penny.operations.probes import Finding, Status

FULL_BYTES = 100_000_000
LOW_BYTES = 1_000_000_000
BACKUP_WARNS_AFTER = timedelta(days=2)
BACKUP_FAILS_AFTER = timedelta(days=7)
RECENT = timedelta(hours=24)


def permissions(settings: Settings) -> list[Finding]:
    home, ours = settings.penny_home, {name.upper() for name in Settings.model_fields}
    written = [home, home / "token", home / "chroma", database_path(settings), log_path(settings), shelf_of(settings)]
    findings = []
    if (base := _nearest(home)) == home and not home.is_dir():
        return [Finding("permissions", "fail", f"{home} is not a folder.", "Set PENNY_HOME to one.")]
    for path in dict.fromkeys(map(_nearest, written)):
        if not os.access(path, os.R_OK | os.W_OK):
            cure = f"Make it yours, then run: chmod u+rwX {shlex.quote(str(path))}"
            findings.append(Finding("permissions", "fail", f"She cannot write to {path}.", cure))
    with_settings = [path for path in env_files(settings) if read_file(path).keys() & ours]
    for path in filter(_is_exposed, dict.fromkeys([*written, *with_settings])):
        # An open folder shows only names. What is in it is judged by itself.
        status: Status = "warn" if path.is_dir() else "fail"
        cure = f"Run: chmod go-rwx {shlex.quote(str(path))}"
        findings.append(Finding("permissions", status, f"Others on this machine can get at {path}.", cure))
    fine = f"{home} is yours alone." if base == home else f"{home} will be made at her first start."
    return findings or [Finding("permissions", "ok", fine)]


def _is_exposed(path: Path) -> bool:
    """A closed folder above it shelters it, whatever its own mode."""
    if os.name != "posix" or not path.exists():
        return False
    mode, above = path.stat().st_mode, [folder.stat().st_mode for folder in path.resolve().parents]
    return any(mode & use and all(each & enter for each in above) for use, enter in ((0o060, 0o010), (0o006, 0o001)))


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())


def disk(settings: Settings) -> list[Finding]:
    database = database_path(settings)
    size = database.stat().st_size if database.is_file() else 0
    places = [_nearest(path) for path in (shelf_of(settings), database.parent, settings.penny_home)]
    disks = {place.stat().st_dev: place for place in places}
    return [room(place, shutil.disk_usage(place).free, size) for place in disks.values()]


def room(place: Path, free: int, database_bytes: int) -> Finding:
    """A backup, and forgetting, each write the whole database once more."""
    amount = f"{free / 1e9:,.1f} GB" if free >= LOW_BYTES else f"{free / 1e6:,.0f} MB"
    detail, wanted = f"{amount} free at {place}.", max(LOW_BYTES, 2 * database_bytes)
    if free >= wanted:
        return Finding("disk", "ok", detail)
    cure = f"Make room until {wanted / 1e9:,.1f} GB is free. Old backups can go to another disk."
    return Finding("disk", "fail" if free < FULL_BYTES else "warn", detail, cure)


def backups(settings: Settings, now: datetime) -> list[Finding]:
    """With none yet, the age is that of what would be lost."""
    # One that a wrong clock dated ahead would pass for fresh until that day.
    shelved = [each for each in backups_in(settings) if each.time <= now + RECENT]
    age = now - (shelved[0].time if shelved else first_use(settings) or now)
    span = f"{age.days:,} days" if age.days > 1 else f"{max(age // timedelta(hours=1), 0)} h"
    if age <= BACKUP_WARNS_AFTER:
        return [Finding("backups", "ok", f"The newest is {span} old." if shelved else "None is due yet.")]
    detail = f"The newest is {span} old." if shelved else f"There is none, after {span} of use."
    nightly = "Remove BACKUP_TIME=none" if settings.backup_time == OFF else "Keep her running, and see `penny errors`,"
    status: Status = "fail" if age > BACKUP_FAILS_AFTER else "warn"
    return [Finding("backups", status, detail, f"Run `penny backup`. {nightly} for nightly ones.")]


def recent_errors(settings: Settings, now: datetime) -> list[Finding]:
    """Never a failure: what still fails has a check of its own."""
    found = troubles(settings, now - RECENT)
    errors = [each for each in found if each.severity == "error"]
    warnings = sum(each.count for each in found if each.severity == "warning")
    if not errors:
        return [Finding("errors", "ok", f"None in 24 hours.{f' Warnings: {warnings:,}.' * bool(warnings)}")]
    detail = f"{sum(each.count for each in errors):,} in 24 hours. The last: {errors[-1].text}"
    return [Finding("errors", "warn", detail, "Run: penny errors --since 24h")]
