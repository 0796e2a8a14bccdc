"""Keeps tests and benchmarks away from the owner's data, and from every address that they did not set up."""

import os
import re
import sys

from core.models.endpoint import PROVIDERS
from core.parameters import DECLARED
from team.settings import TeamSettings

# Stand-ins listen on ports that the system hands out. Anything lower may be a real service of the developer's.
FIRST_FREE_PORT = 32_768
LOOPBACK = {"127.0.0.1", "::1", "localhost", "0.0.0.0", "", None}

strays = []


def quiet_environment(home):
    """Settings under which Penny has nobody to talk to."""
    return {
        "PENNY_HOME": str(home),
        "BROWSER_PORT": "0",
        "LLM_DISCOVERY_URLS": "none",
        **{f"{provider.upper()}_API_URL": f"http://{provider}.invalid" for provider in PROVIDERS},
        "SEARCH_BACKENDS": "none",
        "WEATHER_API_URL": "none",
        "GITHUB_API_URL": "http://github.invalid",
        "CLAUDE_CLI_PATH": f"{home}/no-such-program",
        "OSV_API_URL": "none",
        "DEPS_DEV_API_URL": "none",
        "EMBEDDING_ONNX_MODEL": "none",
        "BACKUP_TIME": "none",
        "TZ": "UTC",
        "BACKGROUND_ON_BATTERY": "true",
        "BACKGROUND_MAX_CPU_PERCENT": "100",
    }


def inherited_settings():
    """Names in this process's environment that would steer Penny."""
    ours = {name.upper() for name in TeamSettings.model_fields | DECLARED} - {"HF_ENDPOINT"}
    return [name for name in os.environ if name in ours or re.fullmatch(r"LLM_.*|.*_PROXY", name.upper())]


def own_environment():
    """This process's environment, without what would steer Penny."""
    steering = inherited_settings()
    return {name: value for name, value in os.environ.items() if name not in steering}


def forbid_strays():
    sys.addaudithook(_audit)


def _audit(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
        target, allowed = host, host in LOOPBACK
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        target = arguments[1]
        allowed = target[0] in LOOPBACK and target[1] >= FIRST_FREE_PORT
    else:
        return
    if not allowed:
        strays.append(target)
        raise ConnectionRefusedError(f"A test dialled {target}, which is no stand-in")
