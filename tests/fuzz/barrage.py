"""Requests that schemathesis makes from her /openapi.json, sent to a Penny who can reach nothing but stand-ins."""

import asyncio
import json
import os
import random
import re
import socket
from collections import Counter
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from unittest import mock
from urllib.parse import quote, unquote

import httpx
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from core.parameters import DECLARED
from penny.commands import offered
from tests.fuzz.mutation import ODD_VALUES, places_in, replaced
from tests.isolation import LOOPBACK

_ENDLESS = "/api/approvals/stream"
_GLANCE_SECONDS = 0.05
_WAY_OUT = re.compile(r"[/~$]|\.\.|file:", re.IGNORECASE)
"""Without these, a text can name no file outside the working folder, and no address with a scheme."""
_BUG = "Something broke on my side"
_PAST = ("Hello", "/like rowing", "/remember I live in Leeds", "/remind in 10 minutes move the car", "/log mood 4")


@dataclass
class Tally:
    operations: set = field(default_factory=set)
    statuses: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    """Each 500, each stream that broke off, and each reply that owns up to a bug."""


async def barrage(penny, folder, examples, modes=tuple(GenerationMode), chance=0):
    """So many requests in each mode (valid, invalid) for each operation, and each again with one odd value in it."""
    folder.mkdir()
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if (host.decode() if isinstance(host, bytes) else host) not in LOOPBACK:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(host, *rest, **options)

    with mock.patch("socket.getaddrinfo", only_loopback), mock.patch.dict(os.environ, HOME=str(folder)), chdir(folder):
        await penny.start()
        try:
            with penny.answering(False):
                for text in _PAST:
                    await penny.say(text)
                sender = _Sender(penny, folder, random.Random(chance))
                for found in schemathesis.openapi.from_dict(await _description(penny)).get_all_operations():
                    for case in await asyncio.to_thread(_cases, found.ok(), examples, modes, chance):
                        await sender.send(case)
                return sender.tally
        finally:
            await penny.stop()


async def _description(penny):
    """With the verbs' own schemas and the parameters' names, which no generator would hit upon."""
    description = (await penny.api.get("/openapi.json")).json()
    paths = description["paths"]
    for verb, schema in (await penny.api.get("/api/verbs")).json().items():
        schema = json.loads(json.dumps(schema).replace("#/$defs/", "#/components/schemas/"))
        description["components"]["schemas"] |= schema.pop("$defs", {})
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        for path in (f"/api/verbs/{verb}", f"/api/verbs/{verb}/stream"):
            paths[path] = {"post": {"requestBody": body, "responses": {"200": {"description": "Done"}}}}
    for operation in paths["/api/parameters/{name}"].values():
        operation["parameters"][0]["schema"]["enum"] = list(DECLARED)
    return description


def _cases(operation, examples, modes, chance):
    cases = []
    for mode in modes:

        @seed(chance)
        @settings(
            max_examples=examples,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        # Where any text will do in a path, the search for an invalid one takes many seconds.
        if mode.is_positive or operation.body or operation.query:
            with suppress(Unsatisfiable):
                collect()
    return cases


class _Sender:
    def __init__(self, penny, folder, chance):
        self._penny, self._folder, self._chance = penny, folder, chance
        self._commands = [command.name for command in offered(penny.services.settings)]
        self.tally = Tally()

    async def send(self, case):
        self.tally.operations.add(case.operation.label)
        body = case.body if isinstance(case.body, dict | list | str | int | float) else None
        parts = {"path": dict(case.path_parameters or {}), "query": dict(case.query or {}), "body": body}
        await self._request(case, parts)
        if places := [place for place in places_in(parts) if len(place) > 1]:
            await self._request(case, replaced(parts, self._chance.choice(places), self._chance.choice(ODD_VALUES)))

    async def _request(self, case, parts):
        path = case.path.format_map({name: _in_address(value) or "-" for name, value in parts["path"].items()})
        query = "&".join(
            f"{_in_address(name)}={_in_address(_brief(value) if name == 'wait' else value)}"
            for name, values in parts["query"].items()
            for value in (values if isinstance(values, list) else [values])
        )
        body = self._confined(parts["body"])
        if path.startswith("/api/chat") and isinstance(body, dict) and self._chance.random() < 0.7:
            body["text"] = f"/{self._chance.choice(self._commands)} {body.get('text')}"
        content = None if body is None else json.dumps(body)
        try:
            status, text = await self._exchange(case.method, f"{path}?{query}", content)
        except httpx.TransportError as error:
            status, text = 0, repr(error)
        self.tally.statuses[status] += 1
        if status in (0, 500) or _BUG in text:
            self.tally.faults.append(f"{case.method} {path[:99]}?{query[:99]} {content!s:.300}: {status} {text[-99:]}")

    async def _exchange(self, method, address, content):
        headers = {"Content-Type": "application/json"}
        async with self._penny.api.stream(method, address, content=content, headers=headers, timeout=30) as response:
            if address.startswith(_ENDLESS):
                with suppress(TimeoutError):
                    await asyncio.wait_for(response.aread(), _GLANCE_SECONDS)
                    return 0, "It ended by itself."
                return response.status_code, ""
            await response.aread()
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        if is_stream and not re.search(r"^event: (reply|done|error)$", response.text, re.MULTILINE):
            return 0, f"It has no last event: {response.text}"
        return response.status_code, response.text

    def _confined(self, value, name=""):
        if isinstance(value, dict):
            return {key: self._confined(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [self._confined(each, name) for each in value]
        if not isinstance(value, str):
            return value
        within = {"url": f"{self._penny.site.url}/", "path": f"{self._folder}/", "source": "./"}
        return within.get(name, "") + _WAY_OUT.sub("_", value)


def _brief(wait):
    """A long poll that she would accept is cut short."""
    with suppress(ValueError, TypeError, OverflowError):
        return _GLANCE_SECONDS if _GLANCE_SECONDS < float(wait) <= 300 else wait
    return wait


def _in_address(value):
    return quote(unquote(str(value)), safe="", errors="surrogatepass").replace(".", "%2E")
