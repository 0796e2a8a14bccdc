"""The image's health check, which has no curl. It exits with 0 if the holder of PENNY_HOME is ready."""

import os
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

if __name__ == "__main__":
    try:
        address = Path(os.environ["PENNY_HOME"], "address").read_text()
        build_opener(ProxyHandler({})).open(f"{address}/health", timeout=8).close()
    except OSError as error:
        sys.exit(f"Penny is not ready: {error}")
