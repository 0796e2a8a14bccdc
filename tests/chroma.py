"""A real Chroma server. With PENNY_TEST_CHROMA=server, every test keeps its embeddings in one."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.daemon import eventually


@contextmanager
def chroma_server(folder):
    """Gives the process and its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [Path(sys.executable).with_name("chroma"), "run", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, "--path", folder], stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: listens() or process.poll() is not None)
            assert process.poll() is None, "Chroma did not start"
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.kill()
