"""What can be known of the containers without an engine."""

import asyncio
import re
import sys
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from core.models.endpoint import is_loopback
from core.settings import Settings
from team.agents import roster
from team.settings import TeamSettings

ROOT = Path(__file__).parents[2]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def services():
    """As they are with no .env."""
    return yaml.safe_load(re.sub(r"\$\{\w+:-([^}]*)\}", r"\1", read("compose.yaml")))["services"]


def test_every_service_is_pinned_checked_and_on_loopback(services):
    assert [name for name, service in services.items() if "profiles" not in service] == ["penny", "searxng"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert all(port.startswith("127.0.0.1:") for port in ports)
    assert len({port.split(":")[1] for port in ports}) == len(ports)
    for service in services.values():
        assert not {"network_mode", "privileged"} & set(service)
        assert "build" in service or (re.search(r":v?\d", service["image"]) and service["healthcheck"]["test"])
    assert f"chromadb=={services['chroma']['image'].partition(':')[2]}\n" in read("constraints.txt")


def test_her_settings_lead_to_the_services_and_their_models_count_as_local(services):
    penny = services["penny"]
    given = {name: str(value) for name, value in penny["environment"].items() if value}
    settings = Settings.load(given)

    assert penny["ports"] == [f"127.0.0.1:{settings.browser_port}:{settings.browser_port}"]
    for url in map(urlsplit, (settings.searxng_url, settings.signal_api_url)):
        assert services[url.hostname]["ports"][0].endswith(f":{url.port}")
    for url in settings.llm_discovery_urls:
        assert is_loopback(url) and f"{urlsplit(url).hostname}:host-gateway" in penny["extra_hosts"]
    for name in ("ollama", "vllm", "chroma"):
        [alias], [port] = services[name]["networks"]["default"]["aliases"], services[name]["ports"]
        url = f"http://{alias}:{port.rpartition(':')[2]}"
        assert is_loopback(url) and url in read("docs/deploy.md")


def test_the_worker_gets_neither_her_data_nor_her_keys_nor_her_network(services):
    team, worker = services["team"], services["team-worker"]
    settings = TeamSettings.load(
        {"PENNY_HOME": "/data"} | {name: value for name, value in team["environment"].items() if value}
    )

    assert sorted((team["command"] + worker["command"])[1::2]) == sorted(roster(settings))
    assert {name.lower() for name in worker["environment"]} <= set(TeamSettings.model_fields)
    assert "data:/data:ro" in team["volumes"] and worker["volumes"] == ["team-worker:/team"]
    assert "env_file" not in worker and "default" not in worker["networks"]


def test_searxng_gives_json_without_a_limit_and_no_secret_is_committed():
    settings = yaml.safe_load(read("deploy/searxng.yml"))

    assert "json" in settings["search"]["formats"]
    assert settings["server"]["limiter"] is False and "secret_key" not in settings["server"]


def test_the_image_and_the_source_archive_get_every_package_and_no_more():
    targets = tomllib.loads(read("pyproject.toml"))["tool"]["hatch"]["build"]["targets"]
    rules = [line for line in read(".dockerignore").splitlines() if not line.startswith("#")]
    let_in = [rule[1:] for rule in rules if rule.startswith("!")]

    assert rules[0] == "*" and re.search(r"^USER [1-9]", read("Dockerfile"), re.MULTILINE)
    for listed in (let_in, targets["sdist"]["only-include"]):
        assert [name for name in listed if not (ROOT / name).is_file()] == targets["wheel"]["packages"]


@pytest.mark.slow
async def test_the_health_check_passes_only_while_she_answers(modelless, home):
    async def is_healthy():
        check = await asyncio.create_subprocess_exec(sys.executable, "-I", "-S", ROOT / "deploy/health.py")
        return await check.wait() == 0

    assert await is_healthy()
    address = (home / "address").read_text()
    await modelless.stop()
    assert not await is_healthy()
    (home / "address").write_text(address)  # As a kill leaves it.
    assert not await is_healthy()
