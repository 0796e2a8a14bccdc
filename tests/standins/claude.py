"""A stand-in for the Claude CLI: a real executable that plays queued runs, and notes what each was given."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

VALUED = (
    "--output-format", "--json-schema", "--append-system-prompt", "--max-budget-usd", "--max-turns", "--model",
    "--tools", "--allowedTools", "--disallowedTools", "--permission-mode", "--setting-sources",
)  # fmt: skip
FLAGS = ("-p", "--strict-mcp-config")


class ClaudeCli:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.path = self.folder / "stand-in-cli"
        self.path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" "{self.folder}" "$@"\n')
        self.path.chmod(0o755)
        self._queued = 0

    def will(self, answer=None, *, writes=None, runs="", cost=0.1, result=None, prints=None):
        """`writes` and `runs` stand for its tools. `result` overrules fields of the result; `prints`, all of it."""
        step = {
            "answer": answer,
            "writes": writes or {},
            "runs": runs,
            "cost": cost,
            "result": result,
            "prints": prints,
        }
        (self.folder / f"{self._queued:03}.step").write_text(json.dumps(step))
        self._queued += 1

    @property
    def runs(self):
        found = [SimpleNamespace(**json.loads(file.read_text())) for file in sorted(self.folder.glob("*.run"))]
        for run in found:
            run.folder = Path(run.folder)
        return found


def _options(arguments):
    options, rest = {}, iter(arguments)
    for name in rest:
        if name not in (*VALUED, *FLAGS):
            sys.exit(f"error: unknown option '{name}'")
        options[name] = name in FLAGS or next(rest)
    return options


def _play(folder, arguments):
    options = _options(arguments)
    run = {"arguments": arguments, "options": options, "prompt": sys.stdin.read(), "folder": str(Path.cwd())}
    number = len(list(folder.glob("*.run")))
    (folder / "run.new").write_text(json.dumps(run | {"environment": dict(os.environ)}))
    (folder / "run.new").replace(folder / f"{number:03}.run")
    if not (queued := sorted(folder.glob("*.step"))):
        sys.exit("error: the stand-in has no run queued")
    step = json.loads(queued[0].read_text())
    queued[0].unlink()
    for name, text in step["writes"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    if step["runs"]:
        subprocess.run(step["runs"], shell=True, stdout=sys.stderr, check=False)
    result = {"type": "result", "subtype": "success", "is_error": False, "num_turns": 1, "permission_denials": []}
    result |= {"result": "", "structured_output": step["answer"], "total_cost_usd": step["cost"]}
    if step["cost"] > float(options["--max-budget-usd"]):
        result |= {"subtype": "error_max_budget_usd", "is_error": True, "structured_output": None}
    result |= step["result"] or {}
    print(json.dumps(result) if step["prints"] is None else step["prints"])
    sys.exit(int(result["is_error"]))


if __name__ == "__main__":
    _play(Path(sys.argv[1]), sys.argv[2:])
