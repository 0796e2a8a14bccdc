"""Keeps her running from login on: a systemd user unit, or a launchd agent."""

import os
import plistlib
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from core.errors import InputError, PennyError, StorageError

MARK = "Written by `penny service install`."
RESTART_SECONDS = 10
STOP_SECONDS = 15

_CARRIED = ("PATH", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")
"""So that she finds the same programs and downloaded models as in the shell. None is a secret."""
_CONTROL_SECONDS = 60


class Service(ABC):
    path: Path
    advice: str

    def __init__(self, home: Path) -> None:
        self.home = home
        # -P: she starts in the data folder, from which nothing may be imported.
        self.command = [sys.executable, "-P", "-m", "penny", "serve"]
        self.environment = {"PENNY_HOME": str(home)} | {name: os.environ[name] for name in _CARRIED if os.getenv(name)}
        if re.search(r"[\0-\x1f\x7f\ud800-\udfff]", "".join([*self.command, *self.environment.values()])):
            raise InputError("A service's paths cannot hold control characters. Check PENNY_HOME and PATH.")

    @abstractmethod
    def definition(self) -> str: ...

    @abstractmethod
    def state(self) -> str:
        """`running`, or else the system's word for it."""

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...

    def install(self, *, force: bool = False) -> None:
        self._refuse_a_strangers(force)
        self.state()  # Where the system cannot be asked, no file is left behind.
        draft = self.path.with_suffix(".new")
        try:
            for folder in (self.home, self.home / "logs"):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(self.definition(), encoding="utf-8")
            draft.chmod(0o644)
            draft.replace(self.path)
        except OSError as error:
            raise StorageError(f"Cannot write {error.filename}: {error.strerror}. Check its permissions.") from error
        self._start()

    def uninstall(self, *, force: bool = False) -> None:
        self._refuse_a_strangers(force)
        self._stop()
        try:
            self.path.unlink()
        except OSError as error:
            raise StorageError(f"Cannot remove {self.path}: {error.strerror}. Check its permissions.") from error

    def _refuse_a_strangers(self, force: bool) -> None:
        if not force and self.path.is_file() and MARK.encode() not in self.path.read_bytes():
            raise InputError(f"{self.path} was not written by this command. Move it away, or add --force.")


class Systemd(Service):
    UNIT = "penny.service"
    advice = (
        "To keep her running after you log out: loginctl enable-linger\n"
        "To restart her: systemctl --user restart penny\n"
        "If she does not start: journalctl --user -u penny"
    )

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.path = Path(os.getenv("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user" / self.UNIT

    def definition(self) -> str:
        # systemd takes a quote or a backslash in an argument, but not in the program's own path.
        command = ["/usr/bin/env", *self.command] if re.search(r"""["'\\]""", self.command[0]) else self.command
        lines = [
            f"# {MARK} Settings and keys are in .env in PENNY_HOME.",
            "[Unit]",
            "Description=Penny",
            "",
            "[Service]",
            # The colon keeps $ as it is, and the last slash a path's last space or backslash.
            f"ExecStart=:{' '.join(map(_word, command))}",
            f"WorkingDirectory={str(self.home).replace('%', '%%')}/",
            *(f"Environment={_word(f'{name}={value}')}" for name, value in self.environment.items()),
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            f"TimeoutStopSec={STOP_SECONDS}",
            "KillMode=mixed",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "\n".join(lines) + "\n"

    def state(self) -> str:
        return self._systemctl("show", "--property=SubState", "--value", self.UNIT).strip()

    def uninstall(self, *, force: bool = False) -> None:
        super().uninstall(force=force)
        self._systemctl("daemon-reload")

    def _start(self) -> None:
        self._systemctl("daemon-reload")
        self._systemctl("enable", self.UNIT)
        self._systemctl("restart", self.UNIT)

    def _stop(self) -> None:
        self._systemctl("disable", "--now", self.UNIT)

    def _systemctl(self, *arguments: str) -> str:
        return _control("systemctl", "--user", *arguments)


class Launchd(Service):
    LABEL = "local.penny"
    _NOT_LOADED = 113
    advice = "To restart her: penny service install\nIf she does not start, see logs/service.log in the data folder."

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{self.LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.LABEL}"

    def definition(self) -> str:
        agent = {
            "Comment": MARK,
            "Label": self.LABEL,
            "ProgramArguments": self.command,
            "WorkingDirectory": str(self.home),
            "EnvironmentVariables": self.environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ExitTimeOut": STOP_SECONDS,
            "StandardErrorPath": str(self.home / "logs" / "service.log"),
        }
        return plistlib.dumps(agent).decode()

    def state(self) -> str:
        printed = _control("launchctl", "print", self._target, tolerating=self._NOT_LOADED)
        return found[1] if (found := re.search(r"^\s*state = (.+)$", printed, re.MULTILINE)) else "not loaded"

    def _start(self) -> None:
        self._stop()
        _control("launchctl", "enable", self._target)
        _control("launchctl", "bootstrap", self._domain, str(self.path))

    def _stop(self) -> None:
        if self.state() != "not loaded":
            _control("launchctl", "bootout", self._target)


def service_for(home: Path, system: str | None) -> Service:
    chosen = system or {"linux": "systemd", "darwin": "launchd"}.get(sys.platform)
    if not chosen:
        raise InputError("Services are made for systemd and launchd. Have this system start `penny serve` at login.")
    return Systemd(home) if chosen == "systemd" else Launchd(home)


def _word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.:=-]+", escaped, re.ASCII) else f'"{escaped}"'


def _control(*command: str, tolerating: int = 0) -> str:
    cure = "Run this in a login session of your own, or use --print and install the result yourself."
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_CONTROL_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PennyError(f"{command[0]} is missing here, or does not answer. {cure}") from error
    if done.returncode not in (0, tolerating):
        raise PennyError(f"`{' '.join(command)}` failed: {done.stderr.strip().rstrip('.') or done.returncode}. {cure}")
    return done.stdout
