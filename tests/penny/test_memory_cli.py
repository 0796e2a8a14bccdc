"""Her memory from the command line, with the real embedder."""

import json

import pytest

from tests.daemon import run, serving

PAST = [
    {"id": "a", "time": "2026-03-02T10:00:00Z", "role": "user", "text": "We adopted a greyhound called Biscuit."},
    {"id": "b", "time": "2026-04-09T10:00:00Z", "role": "user", "text": "The boiler was serviced by Hartley & Sons."},
]


@pytest.mark.slow
def test_import_recall_forget_export_and_import_again(configure, real_embedder, home, tmp_path):
    configure(EMBEDDING_ONNX_MODEL=real_embedder, LLM_API_URL="none")
    (tmp_path / "past.jsonl").write_text("\n".join([*map(json.dumps, PAST), "{oops"]))

    assert "line 3" in run("import", "past.jsonl").stdout.lower()
    with serving(home):
        recalled = json.loads(run("recall", "--json", "--budget", "50", "which dog did we adopt?").stdout)
        assert [message["external_id"] for message in recalled["messages"]] == ["a"]
        assert run("recall", "good morning").stdout == "Nothing comes to mind.\n"

        unconfirmed = run("forget", "Biscuit")
        assert unconfirmed.returncode == 1 and "greyhound" in unconfirmed.stdout and "--yes" in unconfirmed.stderr
        assert "Backups" in run("forget", "Biscuit", stdin=b"y\n").stdout
        assert not [file for file in home.rglob("*") if file.is_file() and b"greyhound" in file.read_bytes()]

        for command in (["reindex"], ["run", "history"], ["synthesize"], ["export", "all.jsonl"]):
            assert run(*command).returncode == 0
        assert run("import", "missing.jsonl").returncode == 1

    configure(PENNY_HOME=tmp_path / "second", EMBEDDING_ONNX_MODEL="none")
    run("import", "all.jsonl")
    assert "Hartley" in run("recall", "boiler").stdout
