import asyncio
from base64 import b64decode
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from core.environment import read_environment
from memory.stores import open_memory

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def settings(real_embedder, configure, tmp_path):
    jupyter = dict.fromkeys(("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"), tmp_path / "jupyter")
    return configure(EMBEDDING_ONNX_MODEL=real_embedder, LLM_API_URL="none", **jupyter)


async def run(name, edits=""):
    """What the notebook printed, and its pictures, with `edits` added to its cell of settings."""
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    [cell] = [cell for cell in notebook.cells if cell.id == "settings"]
    cell.source += f"\n{edits}"
    await asyncio.to_thread(NotebookClient(notebook, timeout=150).execute)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pictures = [b64decode(output.data["image/png"]) for output in outputs if "data" in output]
    assert all(picture.startswith(b"\x89PNG") for picture in pictures)
    return "".join(output.get("text", "") for output in outputs), pictures


@pytest.mark.slow
async def test_why_recalled_shows_the_right_message_and_three_plots(settings, home):
    printed, pictures = await run("why_recalled")

    assert "60 by meaning" in printed
    assert "owner: The physio says it's the tendon." in printed
    assert len(set(pictures)) == 3
    assert not list(home.iterdir())


@pytest.mark.slow
async def test_tuning_raises_a_floor_that_is_too_low_and_saves_it(settings, configure, clock):
    configure(RECALL_SUPPORT_FLOOR=0.05)

    printed, pictures = await run(
        "tune_recall",
        "SAVE, FLOORS, SMALL_TALK = True, [0.8], SMALL_TALK[::5]\nWEIGHTS = {name: [] for name in WEIGHTS}",
    )

    assert "RECALL_SUPPORT_FLOOR: 0.05 → 0.8" in printed
    assert len(set(pictures)) == 2
    async with open_memory(settings, read_environment(), clock) as memory:
        assert memory.parameters.current.recall_support_floor == 0.8
        assert memory.parameters.origin("RECALL_WORDS_WEIGHT") == "default"


@pytest.mark.parametrize("name", ["why_recalled", "tune_recall"])
def test_a_notebook_is_committed_without_outputs_and_saves_nothing_unasked(name):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)

    assert not any(cell.get("outputs") or "SAVE = True" in cell.source.splitlines() for cell in notebook.cells)
