"""Runs in Hermes's own environment: one conversation through its loader and memory manager, with no agent."""

import json
import os
import sys
import time

from agent.memory_manager import MemoryManager
from hermes_cli.plugins import PluginManager
from hermes_cli.plugins_cmd import cmd_install
from plugins.memory import load_memory_provider


def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        sys.exit(f"Hermes looked up {arguments[0]}")


def begin(platform):
    provider, manager = load_memory_provider("penny"), MemoryManager()
    assert provider.is_available()
    manager.add_provider(provider)
    manager.initialize_all(
        session_id="one", platform=platform, hermes_home=os.environ["HERMES_HOME"], agent_context="primary"
    )
    return manager


def converse(note, question, transcript):
    manager = begin("cli")
    seen = {"schemas": manager.get_all_tool_schemas()}
    for name, arguments in (("profile", {}), ("remember", note), ("search", {"query": question})):
        seen[name] = json.loads(manager.handle_tool_call(f"penny_{name}", arguments))
    seen["system"] = manager.build_system_prompt()

    messages = [{"role": "assistant", "content": transcript}]
    manager.sync_all(question, transcript, session_id="one", messages=messages)
    manager.queue_prefetch_all(question, session_id="one")
    deadline = time.monotonic() + 30
    while not (recalled := manager.prefetch_all("Anything else?", session_id="one")) and time.monotonic() < deadline:
        time.sleep(0.02)
    manager.on_memory_write("add", "memory", transcript)
    manager.on_delegation(transcript, transcript)
    manager.on_pre_compress(messages)
    manager.on_session_end(messages)
    manager.shutdown_all()

    gateway = begin("telegram")
    refused = gateway.build_system_prompt() + gateway.handle_tool_call("penny_search", {"query": question})
    plugins = PluginManager()
    plugins.discover_and_load()
    [listed] = [plugin for plugin in plugins.list_plugins() if plugin["name"] == "penny"]
    return seen | {"recalled": recalled, "gateway": refused, "listed": listed}


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    if sys.argv[1] == "install":
        cmd_install(sys.argv[2], enable=True)
    else:
        print(json.dumps(converse(*json.loads(sys.argv[2]))))
