"""Settings, and `.env` files as people save them."""

import logging

import pytest

from core.errors import SettingsError
from core.logs import log_path, logging_to_file

CLEAN = "LLM_MODEL=qwen3:4b\nLLM_API_KEY=a$b${c}\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        b"export LLM_MODEL = \"qwen3:4b\"  # caf\xe9\n\n  llm_api_key='a$b${c}'\nSEARXNG_URL=",
    ],
)
def test_an_env_file_reads_the_same_however_it_was_saved(configure, tmp_path, saved):
    (tmp_path / ".env").write_bytes(saved)

    settings = configure()

    assert (settings.llm_model, settings.llm_api_key.get_secret_value()) == ("qwen3:4b", "a$b${c}")


def test_the_environment_beats_the_working_folder_which_beats_the_data_folder(configure, home, tmp_path):
    home.mkdir()
    (home / ".env").write_text("LLM_MODEL=home\nLLM_VISION_MODEL=home\nLLM_EMBEDDING_MODEL=home")
    (tmp_path / ".env").write_text("LLM_MODEL=here\nLLM_VISION_MODEL=here")

    settings = configure(LLM_MODEL="shell")

    assert (settings.llm_model, settings.llm_vision_model, settings.llm_embedding_model) == ("shell", "here", "home")


def test_a_broken_line_is_named_and_not_shown(configure, tmp_path):
    (tmp_path / ".env").write_text('LLM_MODEL=a\n\nLLM_API_KEY="sk-secret\n')

    with pytest.raises(SettingsError, match="line 3") as raised:
        configure()
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("BROWSER_PORT", "99999", "65535"),
        ("SEARCH_BACKENDS", "google", "searxng"),
        ("SEARCH_BACKENDS", "searxng", "SEARXNG_URL is not set"),
        ("TZ", "Mars/Phobos", "Europe/London"),
        ("LOG_LEVEL", "loud", "DEBUG"),
        ("FETCH_ALLOW_HOSTS", "http://wiki/", "host:port"),
        ("LLM_API_KEY", "“sk-secret”", "plain quotes"),
    ],
)
def test_a_bad_setting_is_named_with_the_cure(configure, name, value, told):
    with pytest.raises(SettingsError, match=name) as raised:
        configure(**{name: value})
    assert told in str(raised.value) and "sk-secret" not in str(raised.value)


def test_the_log_rotates_and_keeps_neither_keys_nor_what_others_quote(configure):
    settings = configure(LOG_MAX_BYTES=1000, LOG_BACKUP_COUNT=2, BRAVE_API_KEY="brave-0123456789")
    words = "my diagnosis"

    with logging_to_file(settings):
        for _ in range(100):
            logging.getLogger("penny").info("A key: brave-0123456789")
        logging.getLogger("trafilatura").warning("Cannot parse %s", words)
        try:
            raise ValueError(words)
        except ValueError:
            logging.getLogger("penny").exception("It failed")

    logs = list(log_path(settings).parent.iterdir())
    written = "".join(log.read_text() for log in logs)
    assert len(logs) == 3 and "ValueError" in written and "trafilatura" in written
    assert "0123456789" not in written and words not in written
