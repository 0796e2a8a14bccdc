"""A council of three with the real model on two runtimes, each with a window of 4,096 tokens.

Tokens are counted by the servers themselves. The pages and the search engine are stand-ins.
"""

import os
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Figure
from core.clock import Clock
from core.models.runtime import Runtime
from core.records import current_run
from graphs import council
from memory.schema import ModelCallRow
from nodes.council.members import add_member
from nodes.council.report import verdict_of
from penny.wiring import open_services
from tests.isolation import quiet_environment
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

WINDOW = 4096
_QUESTION = "Is a heat pump a better choice than a gas boiler for an old house?"
_PAGES = {
    "Heat pumps in an old house": [
        "A heat pump for an old house costs about £11,000 to install.",
        "A heat pump gives three units of heat for each unit of electricity.",
        "An old house often needs larger radiators before a heat pump can keep it warm.",
    ],
    "Gas boilers in an old house": [
        "A new gas boiler costs about £2,800 to install.",
        "A gas boiler lasts about 15 years, and a heat pump about 20 years.",
    ],
}
_SURVEY = [
    f"In {year} a survey found a heat pump in {year % 89} of every thousand old houses." for year in range(1960, 2020)
]
"""More than the evidence's share of the window holds."""


async def measure(data: Path) -> list[Figure]:
    if not (model := os.environ.get("PENNY_TEST_MODEL")):
        raise SystemExit("Set PENNY_TEST_MODEL to a GGUF chat model.")
    with Site() as site, SearXNG() as searxng, TemporaryDirectory() as folder:
        for n, (title, paragraphs) in enumerate(_PAGES.items()):
            url = site.article(f"/page-{n}", title, *paragraphs, *_SURVEY[n::2])
            searxng.results.append({"url": url, "title": title, "content": ""})
        home = Path(folder) / "home"
        async with aclosing(Runtime(WINDOW, 3600)) as first, aclosing(Runtime(WINDOW, 3600)) as second:
            own, other = first.serve(Path(model)), second.serve(Path(model))
            async with first.running(own), second.running(other):
                add_member(home, "critic", "", None, other.url)
                settings = {
                    "LLM_API_URL": own.url,
                    "LLM_API_KEY": own.key,
                    "LLM_CRITIC_API_KEY": other.key,
                    "LLM_TIMEOUT": "600",
                    "SEARCH_BACKENDS": "searxng",
                    "SEARXNG_URL": searxng.url,
                    "FETCH_ALLOW_HOSTS": site.host,
                }
                return await _sitting(quiet_environment(home) | settings)


async def _sitting(environment: dict[str, str]) -> list[Figure]:
    async with open_services(environment, Clock()) as services:
        began = services.clock.now()
        current_run.set(run_id := await services.memory.runs.open("council"))
        state = await council.build(services).compile().ainvoke({"topic": _QUESTION})
        verdict = await verdict_of(services, run_id)
        calls = [call for call in await services.memory.runs.calls(run_id) if call.outcome == "ok"]
        hosts = {each.host for each in await services.memory.ledger.recipients(began) if each.purpose == "model"}
    assert verdict
    votes = [_task(call) for call in calls if call.purpose.endswith("vote")]
    speeches = sum(speech.stage != "vote" for speech in state["transcript"])
    whole = sum(task.count("<speech by=") == speeches and "[…]" not in task for task in votes)
    largest = max((call.prompt_tokens or 0) + (call.reply_tokens or 0) for call in calls)
    return [
        Figure("members who spoke", len({remark.member for remark in verdict.transcript}), at_least=3),
        Figure("endpoints", len(hosts), at_least=2),
        Figure("rounds", verdict.rounds),
        Figure("recommendations", verdict.recommendation is not None, at_least=1),
        Figure("members who voted with the whole transcript in view", whole, at_least=3),
        Figure("largest prompt plus reply, tokens", largest, at_least=1, at_most=WINDOW),
    ]


def _task(call: ModelCallRow) -> str:
    return str(call.messages[-1]["content"])
