import json
import logging
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from core.clock import Clock
from core.errors import InputError, SettingsError
from core.logs import log_files, logging_to_file
from core.models.prompt import Prompt
from penny.cli import app
from penny.operations.doctor.folder import recent_errors
from penny.operations.errors import entries_in, moment, troubles
from penny.operations.probes import Outings, open_model
from tests.standins.model import ModelServer, error

log = logging.getLogger("penny.turns")
NOW = datetime(2026, 8, 5, 10, tzinfo=UTC)


def test_repeats_are_folded_across_rotations(configure):
    settings = configure(LOG_MAX_BYTES=1000, LOG_BACKUP_COUNT=50)
    assert recent_errors(settings, Clock().now())[0].status == "ok"
    with pytest.raises(SettingsError), logging_to_file(settings):
        for _ in range(25):
            log.info("All is well")
            try:
                moment("the owner's words", NOW)
            except InputError:
                log.exception("Run %s failed", uuid4().hex)
        log.warning("signal is down. It answered 500.")
        log.warning("signal is down. It answered 403.")
        raise SettingsError("Port 9090 is in use.")
    assert len(log_files(settings)) > 11

    bug, *others = json.loads(CliRunner().invoke(app, ["errors", "--json"]).stdout)["errors"]
    assert bug["count"] == 25 and bug["first"] <= bug["last"] and bug["text"].endswith("failed (InputError)")
    assert bug["place"].startswith("penny/operations/errors.py:")
    assert [each["text"][-7:] for each in others] == ["ed 500.", "ed 403.", "in use."]
    assert "25 times" in CliRunner().invoke(app, ["errors", "--since", "1h"]).stdout
    assert "No warnings or errors" in CliRunner().invoke(app, ["errors", "--since", "2999-01-01"]).stdout
    assert recent_errors(settings, Clock().now())[0].detail.startswith("26 in 24 hours")
    assert recent_errors(settings, Clock().now() + timedelta(days=2))[0].status == "ok"


async def test_a_models_failures_are_logged_without_the_prompt_and_an_outage_once(configure):
    with ModelServer(script=lambda _: error(500, "cannot read: my secret plan")) as server:
        settings = configure(LLM_API_URL=server.url)
        model = open_model(settings, Outings())
        with logging_to_file(settings), pytest.raises(Exception, match="my secret plan"):
            await model.write(Prompt("", (), "my secret plan"), purpose="answer")
    with logging_to_file(settings):
        assert (await model.status()).problem and (await model.status()).problem
    failed, gone = troubles(settings, Clock().now() - timedelta(hours=1))
    assert failed.text.endswith("failed (500).") and "cannot be reached" in gone.text and gone.count == 1


def test_since_takes_spans_and_dates():
    assert [NOW - moment(text, NOW) for text in ("90m", "2 Days ago", "2026-08-05T09:00Z")] == [
        timedelta(minutes=90),
        timedelta(days=2),
        timedelta(hours=1),
    ]
    for text in ("soon", "", "-1d", "0001-01-01", "9" * 99 + "d"):
        with pytest.raises(InputError, match="12h"):
            moment(text, NOW)


_STARTS = ["", "2026-08-05 10:00:00,000 - core - ERROR - ", "2026-13-45 10:00:00,0 - a - ERROR - ", '  File "']


@given(st.lists(st.tuples(st.sampled_from(_STARTS), st.text(max_size=30))))
def test_no_damage_to_the_log_hides_an_entry(lines):
    assert len(list(entries_in(map("".join, lines)))) == sum(start == _STARTS[1] for start, _ in lines)
