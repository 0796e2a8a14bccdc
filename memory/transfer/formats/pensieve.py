"""What MyPensieve keeps: its records, its profile, and the sessions of Pi, the agent that it runs on."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from core.text import STOP_WORDS, words
from memory.schema import FactKind
from memory.transfer import entries
from memory.transfer.formats.lines import fields, label, text_of
from memory.transfer.found import Found, LeftOut, Unusable, fingerprint, said
from memory.transfer.times import Times

FORMAT = "MyPensieve's data"

_RECORDS = ("decisions", "threads", "persona-deltas", "daily-logs")
_SESSION = "????-??-??T*Z_*.jsonl"
_BECAUSE = re.compile(r",? because ", re.IGNORECASE)
_MANNER = re.compile(r"communicat|tone|style|format|verbos", re.IGNORECASE)
_JOURNALLED = (
    "wins", "blockers", "mood_score", "mood_text", "energy_score", "energy_text", "remember_tomorrow",
    "weekly_review_flag",
)  # fmt: skip
_LABEL_CHARS = 40
_SESSIONS_APART = "Its conversations are kept apart: penny import ~/.pi/agent/sessions"

_Record = dict[str, Any]


def is_home(folder: Path) -> bool:
    return (folder / "config.json").is_file() and (folder / "projects").is_dir()


def files_in(folder: Path) -> list[Path]:
    """Those of its own folder, or of a folder of sessions. They are picked by name, so its secrets are never opened."""
    patterns = [f"{within}{name}.jsonl" for within in ("projects/*/*/", "*/*/", "") for name in _RECORDS]
    patterns += [_SESSION, f"*/{_SESSION}", *["config.json"] * is_home(folder)]
    return [file for pattern in patterns for file in sorted(folder.glob(pattern)) if file.is_file()]


def is_record(value: object) -> bool:
    """A line with a role is a plain message, whatever else it has."""
    return isinstance(value, dict) and bool(_kind_of(value)) and "role" not in fields(value)


def _kind_of(record: _Record) -> str:
    if "session_id" in record and str(record.get("id")).startswith("d-"):
        return "decision"
    if "status" in record and str(record.get("id")).startswith("t-"):
        return "thread"
    if "delta_type" in record:
        return "delta"
    if "mood_score" in record and "date" in record:
        return "log"
    if isinstance(record.get("operator"), dict):
        return "config"
    is_event = "type" in record and ("parentId" in record or (record["type"] == "session" and "cwd" in record))
    return "event" * is_event


class Pensieve:
    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._times = Times()
        self._numbers = count()
        self._question: int | None = None
        self.successions: list[entries.Succession] = []
        """They go in last, since a decision may stand before the one that it replaces."""

    def read(self, record: _Record) -> Iterator[Found]:
        readers = {"decision": self._decision, "thread": self._thread, "delta": self._delta, "log": self._log}
        return (readers | {"config": self._config, "event": self._event})[_kind_of(record)](record)

    def _decision(self, record: _Record) -> Iterator[Found]:
        text, *reason = _BECAUSE.split(content := _content(record), maxsplit=1)
        fact = self._fact("decision", record, text, "timestamp", quote=content, reason="".join(reason) or None)
        if former := record.get("supersedes"):
            self.successions.append(entries.Succession(number=_number(former), superseded_by=fact.number))
        yield fact

    def _thread(self, record: _Record) -> Iterator[Found]:
        """Its messages are the extractor's summaries, and nothing that anyone said."""
        messages = record.get("messages")
        parts = [each.get("content") for each in messages if isinstance(each, dict)] if type(messages) is list else []
        summary = " ".join(text_of(parts).split())
        if not (text := ": ".join(filter(None, [label(record.get("title"), "title"), summary]))):
            raise Unusable("it has no text")
        is_open = record["status"] == "open"
        ended = None if is_open else self._time(record.get("updated_at") or record.get("created_at"))
        yield self._fact("thread", record, text, "created_at", ended=ended)

    def _delta(self, record: _Record) -> Iterator[Found]:
        """Insights are in every prompt, so only what is about her manner becomes one."""
        field = " ".join(words(str(record.get("field") or "").replace("_", " ")))
        if _MANNER.search(field):
            yield self._fact("insight", record, _content(record), "timestamp", subject=field)
        else:
            yield self._fact("fact", record, _content(record), "timestamp")

    def _log(self, record: _Record) -> Iterator[Found]:
        written = {name: record[name] for name in _JOURNALLED if record.get(name) is not None}
        time = self._time(record.get("timestamp") or record["date"])
        yield entries.Journal(day=record["date"], time=time, project=_project(record) or "", **written)

    def _config(self, record: _Record) -> Iterator[Found]:
        operator = record["operator"]
        yield entries.Profile(name=operator.get("name") or None, zone=operator.get("timezone") or None)
        if _SESSIONS_APART not in self._notes:
            self._notes.append(_SESSIONS_APART)

    def _event(self, record: _Record) -> Iterator[Found]:
        message = record.get("message")
        if record["type"] == "session":
            self._question = None
        elif not isinstance(message, dict) or message.get("role") not in ("user", "assistant"):
            yield LeftOut("tool results and other events")
        else:
            if message["role"] == "user":
                self._question = next(self._numbers)
            links: _Record = {"number" if message["role"] == "user" else "reply_to": self._question}
            time, text = self._time(record.get("timestamp")), text_of(message.get("content"))
            yield said(label(record.get("id"), "id"), time, message["role"], text, **links)

    def _fact(self, kind: FactKind, record: _Record, text: str, dated: str, **own: object) -> entries.Fact:
        subject = " ".join([word for word in words(text[:1000]) if word not in STOP_WORDS][:4])
        origin = "owner" if record.get("source") == "manual" else "penny"
        common = {"number": _number(record.get("id")), "time": self._time(record.get(dated)), "origin": origin}
        worded = {"kind": kind, "subject": subject, "text": text, "quote": text, "project": _project(record)}
        return entries.Fact.model_validate(common | worded | own)

    def _time(self, value: object) -> datetime:
        time = self._times.read(value)
        return time if time.tzinfo else time.replace(tzinfo=UTC)


def _content(record: _Record) -> str:
    if not (text := " ".join(text_of(record.get("content")).split()).rstrip(".")):
        raise Unusable("it has no text")
    return text


def _number(their_id: object) -> int:
    return int(fingerprint(str(their_id))[:15], 16)


def _project(record: _Record) -> str | None:
    """`cli/home-ada-shop` becomes the label `home-ada-shop`. Of a long path, the end says the most."""
    slug = "-".join(re.findall(r"\w+", str(record.get("project") or "").rpartition("/")[2].lower()))
    return None if slug in ("", "default", "unknown") else slug[-_LABEL_CHARS:].strip("-")
