import json
import shutil
import stat
from datetime import UTC

import pytest

from core.environment import read_environment
from core.errors import InputError, RefusedError, StorageError
from memory.transfer import import_file
from nodes.verbs.registry import perform
from nodes.verbs.verb import Request
from penny.home import SNAPSHOTS
from penny.snapshot import open_blank, open_rehearsal, open_snapshot
from tests.standins.site import Site
from tools.verbs import Caller


async def hear(services, folder, *texts):
    lines = [{"id": text, "time": "2026-08-01T10:00:00Z", "role": "user", "text": text} for text in texts]
    (file := folder / "said.jsonl").write_text("\n".join(map(json.dumps, lines)))
    await import_file(services.memory, file, zone=UTC)


async def recalled(services, query):
    return [message.text for message in (await services.recall.gather(query, now=services.clock.now())).messages]


async def test_a_snapshot_of_a_running_penny_goes_its_own_way_and_leaves_nothing(modelless, home, clock, tmp_path):
    await modelless.start(LLM_API_URL="none", DB_PATH=(path := tmp_path / "odd? #name.db"))
    await hear(modelless.services, tmp_path, "My kayak is green.")

    async with open_snapshot(read_environment() | {"DB_PATH": str(path)}, clock) as copy:
        await hear(modelless.services, tmp_path, "My kayak has sunk.")
        await copy.memory.parameters.set("RECALL_WORDS_WEIGHT", "7")

        assert await recalled(copy, "my kayak") == ["My kayak is green."]
        [folder] = (home / SNAPSHOTS).iterdir()
        modes = [stat.S_IMODE(one.stat().st_mode) for one in (folder.parent, folder, copy.memory.database.path)]
        assert modes == [0o700, 0o700, 0o600]

    await modelless.memory.parameters.load()
    assert modelless.memory.parameters.origin("RECALL_WORDS_WEIGHT") == "default"
    assert not (home / SNAPSHOTS).exists()


async def test_a_snapshot_asks_the_embedding_server_and_no_other_service(penny, home, clock, tmp_path):
    await hear(penny.services, tmp_path, "My kayak is green.")
    await penny.stop()
    penny.model.models.append("tiny-embed")

    with Site() as chroma:
        owners = read_environment() | penny.settings | {"LLM_EMBEDDING_MODEL": "tiny-embed", "CHROMA_URL": chroma.url}
        async with open_snapshot(owners, clock) as copy:
            assert await copy.indexes.state() == "1 by keyword, 1 by meaning."
            assert copy.indexes.graph.ready
            assert (await copy.model.status()).name is None
            assert (copy.settings.search_backends, copy.settings.weather_api_url) == ((), "none")

        assert not chroma.requests
    assert not (home / "chroma").exists()


async def test_a_blank_memory_has_the_owners_parameters_and_none_of_their_words(modelless, clock, tmp_path):
    await hear(modelless.services, tmp_path, "My kayak is green.")
    await modelless.say("/config RECALL_WORDS_WEIGHT 3")

    async with open_blank(read_environment(), clock) as blank:
        assert blank.parameters.recall_words_weight == 3
        assert await recalled(blank, "my kayak") == []


async def test_closing_one_snapshot_spares_another_and_one_that_was_deleted_closes_quietly(home, clock):
    async with open_blank(read_environment(), clock) as first:
        with pytest.raises(ZeroDivisionError):
            async with open_blank(read_environment(), clock):
                raise ZeroDivisionError
        assert list((home / SNAPSHOTS).iterdir()) == [first.settings.penny_home]
        shutil.rmtree(home / SNAPSHOTS)

    assert not list(home.iterdir())


async def test_a_missing_or_damaged_database_is_named(home, clock):
    with pytest.raises(InputError, match="set PENNY_HOME"):
        async with open_snapshot(read_environment(), clock):
            pass

    home.mkdir()
    (home / "penny.db").write_text("not a database " * 100)
    with pytest.raises(StorageError, match="penny restore"):
        async with open_snapshot(read_environment(), clock):
            pass
    assert not (home / SNAPSHOTS).exists()


async def test_a_verb_in_a_rehearsal_reaches_neither_her_home_nor_the_owners_folders(home, clock, tmp_path):
    async with open_rehearsal(read_environment() | {"WRITE_ALLOW_PATHS": str(tmp_path)}, clock, print) as copy:
        (home / "token").write_text("hers")
        request = Request(copy, Caller(), print, None)
        note = {"kind": "text", "prompt": "Hello", "options": {"verbatim": "prompt"}}

        assert (await perform(request, "produce", note)).answer.files[0].read() == b"Hello\n"
        for verb, given in (
            ("produce", note | {"output_path": str(tmp_path / "note.md")}),
            ("ingest", {"source": str(home / "token")}),
        ):
            with pytest.raises(RefusedError):
                await perform(request, verb, given)
        assert not await copy.approver.consult("Push")

    assert not list(tmp_path.rglob("*.md"))
