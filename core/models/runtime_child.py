"""The built-in runtime's process. Its orders come on standard input, and its address goes to standard output."""

import json
import os
import sys
import threading


def _die_with_parent() -> None:
    """The system closes the pipe however the parent ends."""
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    watch = threading.Thread(target=_die_with_parent, daemon=True)
    watch.start()
    parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever llama.cpp prints goes where its errors go.

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = orders["path"]
    params.n_ctx = orders["window"]
    params.api_keys = [orders["key"]]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.n_parallel = 1  # Each call finds the last one's prefix in the one slot.
    params.cache_ram_mib = 0  # It would keep up to 8 GB of older prompts besides.
    params.ui = False
    params.endpoint_slots = False
    params.offline = True
    server = xllamacpp.Server(params)
    print(server.listening_address, file=parent, flush=True)
    watch.join()


if __name__ == "__main__":
    main()
