import os
import plistlib
import shutil
import subprocess
import sys

import pytest

from tests.penny.operations.commanding import command

CONTROL = """#!/bin/sh
echo "$*" >> "$HOME/calls"
case "$*" in
  *restart*|bootstrap*) : > "$HOME/on" ;;
  *disable*|bootout*) rm "$HOME/on" ;;
  *show*) [ -e "$HOME/on" ] && echo running || echo dead ;;
  print*) [ -e "$HOME/on" ] && printf 'gui/1/local.penny = {\\n\\tstate = running\\n}\\n' || exit 113 ;;
esac
"""
ODD = """Ada's "100%h" $HOME & <é>\\"""


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home of its own, with stand-ins for the systems' commands."""
    (user := tmp_path / "user").mkdir()
    for name in ("systemctl", "launchctl"):
        (user / name).write_text(CONTROL)
        (user / name).chmod(0o700)
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("PATH", f"{user}:{os.defpath}")
    return user


@pytest.mark.parametrize(
    ("system", "file"),
    [("systemd", ".config/systemd/user/penny.service"), ("launchd", "Library/LaunchAgents/local.penny.plist")],
)
def test_a_service_is_installed_without_secrets_and_removed_again(system, file, user, home, configure):
    def service(*arguments):
        return command("service", *arguments, "--system", system)

    configure(BRAVE_API_KEY="open-sesame")
    printed = service("install", "--print").text
    assert service("status").status == 1 and not (user / "calls").exists()

    told = service("install").text
    assert home.stat().st_mode & 0o777 == 0o700
    assert (user / file).read_text() == printed and str(home) in printed and sys.executable in printed
    assert "BRAVE_API_KEY" in told and "sesame" not in told + printed
    assert service("install").status == service("status").status == 0
    assert service("uninstall").status == 0 and not (user / file).exists() and not (user / "on").exists()

    (user / file).write_text("Someone else's")
    assert "--force" in service("install").text and (user / file).read_text() == "Someone else's"


def test_nothing_is_installed_that_could_not_start(user, home):
    (user / "systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1")
    assert "Failed to connect to bus" in command("service", "install", "--system=systemd").text

    home.mkdir()
    (home / ".env").write_text("BROWSER_PORT=high\n")
    assert "would not start" in command("service", "install", "--system=systemd").text
    assert not (user / ".config").exists()


def test_an_odd_path_reaches_launchd_whole(tmp_path, configure):
    configure(PENNY_HOME=tmp_path / ODD)

    agent = plistlib.loads(command("service", "install", "--print", "--system=launchd").text.encode())

    assert agent["EnvironmentVariables"]["PENNY_HOME"] == agent["WorkingDirectory"] == str(tmp_path / ODD)
    assert agent["KeepAlive"] == {"SuccessfulExit": False}


@pytest.mark.skipif(not shutil.which("systemd-analyze", path=os.defpath), reason="systemd-analyze is not installed")
def test_an_odd_path_reaches_systemd_whole(tmp_path, configure):
    configure(PENNY_HOME=tmp_path / ODD)
    (unit := tmp_path / "penny.service").write_text(command("service", "install", "--print", "--system=systemd").text)

    done = subprocess.run(
        ["systemd-analyze", "verify", unit],
        capture_output=True,
        text=True,
        env=os.environ | {"SYSTEMD_LOG_LEVEL": "debug"},
    )

    assert done.returncode == 0 and "Restart=on-failure" in unit.read_text()
    assert f"Environment: PENNY_HOME={tmp_path / ODD}\n" in done.stdout
    assert f"WorkingDirectory: {tmp_path / ODD}\n" in done.stdout
