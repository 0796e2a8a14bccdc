import asyncio
import os
import sys
from pathlib import Path
from typing import Literal

import httpx
import psutil
import pytest
from pydantic import BaseModel

import core
from core.errors import ModelError
from core.models import Prompt

QUESTION = Prompt("Answer briefly.", [], "What is the capital of France?")
PARENT = """
import asyncio, pathlib, sys
from core.models.runtime import Runtime
async def main():
    runtime = Runtime(1024, 60)
    async with runtime.running(runtime.serve(pathlib.Path(sys.argv[1]))):
        print("up", flush=True)
        await asyncio.sleep(60)
asyncio.run(main())
"""


class Verdict(BaseModel):
    answer: Literal["yes", "no"]


def runtimes():
    alive = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "runtime_child" in " ".join(child.cmdline())]


async def ends(process):
    for _ in range(400):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        await asyncio.sleep(0.05)
    return False


@pytest.mark.slow
async def test_it_starts_on_first_use_survives_a_crash_and_unloads(small_model, model_with, records, capfd):
    model = model_with(LLM_MODEL_PATH=small_model, LLM_IDLE_UNLOAD_SECONDS=1.5)
    assert (await model.status()).name == small_model.stem and not runtimes()
    assert (await model.write(QUESTION, purpose="answer", reply_tokens=8)).text
    [first] = runtimes()
    assert os.getsid(first.pid) != os.getsid(0)
    async with httpx.AsyncClient() as stranger:
        assert (await stranger.post(f"http://{records.sent[0][0]}/v1/chat/completions", json={})).status_code == 401
    first.kill()
    assert await ends(first)
    assert isinstance(await model.decide(QUESTION, Verdict, purpose="plan"), Verdict)
    [second] = runtimes()
    assert await ends(second)
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
async def test_it_dies_with_a_parent_that_is_killed(small_model):
    root = Path(core.__file__).parent.parent
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, small_model, cwd=root, stdout=-1)
    assert await parent.stdout.readline() == b"up\n"
    [child] = psutil.Process(parent.pid).children()
    parent.kill()
    await parent.wait()
    assert await ends(child)


@pytest.mark.parametrize(
    ("content", "told"), [(None, "Check LLM_MODEL_PATH"), (b"<html>", "not a GGUF"), (b"GGUF junk", "could not load")]
)
async def test_a_bad_file_is_explained(tmp_path, model_with, content, told):
    if content:
        (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(ModelError, match=told):
        await model_with(LLM_MODEL_PATH=tmp_path / "model.gguf").write(QUESTION, purpose="answer")
