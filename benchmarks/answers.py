"""`penny ask` on SQuAD questions, with a real model and the real embedder.

The model is the GGUF file in `PENNY_TEST_MODEL`, or else the server that `LLM_DISCOVERY_URLS` names.
"""

import asyncio
import json
import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.report import Figure
from benchmarks.squad import open_library
from tests.isolation import own_environment
from tools.web import urls_in

QUESTIONS = 20
WINDOW = 4096


async def measure(data: Path) -> list[Figure]:
    if not (model := _model()):
        print("  skipped: set PENNY_TEST_MODEL to a GGUF file, or LLM_DISCOVERY_URLS to a local server")
        return []
    inherited = own_environment()
    crashes = unread = right = right_in_own_words = own_words = 0
    seconds = []
    with open_library(data) as library:
        environment = inherited | library.environment | model | {"LLM_CONTEXT_TOKENS": str(WINDOW)}
        home = Path(environment["PENNY_HOME"])
        for question in library.questions(1)[:QUESTIONS]:
            library.expect(question)
            started = time.perf_counter()
            reply = await _ask(question.text, environment, home)
            seconds.append(time.perf_counter() - started)
            if reply is None or "Something broke" in reply["text"]:
                crashes += 1
                continue
            read = {library.site.url + request.path for request in library.site.requests}
            unread += len({*urls_in(reply["text"]), *(source["url"] for source in reply["sources"])} - read)
            holds = any(answer.lower() in reply["text"].lower() for answer in question.answers)
            is_own = not reply["text"].startswith(">")
            right, own_words, right_in_own_words = (
                right + holds,
                own_words + is_own,
                right_in_own_words + (holds and is_own),
            )
        with closing(sqlite3.connect(home / "penny.db")) as database:
            calls = [count for (count,) in database.execute("SELECT count(*) FROM model_calls GROUP BY run_id")]
            [(longest,)] = database.execute("SELECT max(prompt_tokens) FROM model_calls")
    return [
        Figure(f"crashes in {QUESTIONS} questions", crashes, at_most=0),
        Figure("links that were not read", unread, at_most=0),
        Figure("replies that hold the right answer", right),
        Figure("replies in the model's own words (the rest are quotes)", own_words),
        Figure("of those, replies that hold the right answer", right_in_own_words),
        Figure("model calls an answer, median", median(calls or [0])),
        Figure("answers that took exactly two model calls", calls.count(2)),
        Figure("longest prompt, in the server's tokens", longest or 0, at_most=WINDOW - 400),
        Figure("seconds for one `penny ask` from a cold start, median", median(seconds)),
    ]


def _model() -> dict[str, str]:
    if servers := os.environ.get("LLM_DISCOVERY_URLS"):
        return {"LLM_DISCOVERY_URLS": servers}
    path = os.environ.get("PENNY_TEST_MODEL")
    return {"LLM_MODEL_PATH": path} if path else {}


async def _ask(text: str, environment: dict[str, str], home: Path) -> dict[str, Any] | None:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "penny", "ask", "--json", text),
        env=environment,
        cwd=home,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, errors = await process.communicate()
    return None if process.returncode or b"Traceback" in errors else dict(json.loads(out))
