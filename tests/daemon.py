"""`penny` as a process of its own, for what only a real process shows: exit codes, signals and kills."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

COMMAND = (sys.executable, "-m", "penny")


def run(*arguments, stdin=b""):
    done = subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, timeout=150)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def eventually(probe, seconds=90):
    """The first thing that `probe` gives which is true."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


@contextmanager
def serving(home: Path, environment=None, command=COMMAND):
    """Gives the process and a client for its API, and kills the process afterwards."""
    (home / "address").unlink(missing_ok=True)
    with subprocess.Popen([*command, "serve"], env=environment, cwd=home.parent, stderr=subprocess.PIPE) as process:
        try:
            eventually(lambda: (home / "address").exists() or process.poll() is not None)
            assert process.poll() is None, process.stderr.read().decode()
            headers = {"Authorization": f"Bearer {(home / 'token').read_text()}"}
            with httpx.Client(base_url=(home / "address").read_text(), headers=headers, timeout=90) as api:
                yield process, api
        finally:
            process.kill()
