"""What `langgraph.json` points to. Only `langgraph dev` imports this."""

import os

from langgraph.checkpoint.memory import PersistentDict
from langgraph_sdk.runtime import ServerRuntime

from penny.studio.server import LastingSnapshot, create_app
from penny.studio.wrappers import Wrapper, told, wrapped

# The server would pickle every thread, and so the owner's words, into the working folder, where forgetting does not
# reach. It has a `disable_persistence` key, but its command line drops that key from langgraph.json.
PersistentDict.sync = lambda self: None  # type: ignore[method-assign]
# As `--allow-blocking`. Opening a memory touches files, and no other user is kept waiting by it.
os.environ["LANGGRAPH_ALLOW_BLOCKING"] = "true"

_snapshot = LastingSnapshot()
app = create_app(_snapshot)


async def _graph(name: str, runtime: ServerRuntime[None]) -> Wrapper:
    """The server asks for a graph on every request. Only a run needs the snapshot."""
    with told():
        return wrapped(name, await _snapshot.services() if runtime.execution_runtime else None)


async def chat(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("chat", runtime)


async def history(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("history", runtime)


async def thinking(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("thinking", runtime)


async def notify(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("notify", runtime)


async def research(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("research", runtime)


async def mail(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("mail", runtime)


async def council(runtime: ServerRuntime[None]) -> Wrapper:
    return await _graph("council", runtime)
