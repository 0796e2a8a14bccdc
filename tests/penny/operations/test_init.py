import pytest
import typer

from penny.operations.setup import questions
from penny.operations.setup.configuration import Configuration
from penny.operations.setup.wizard import Wizard
from tests.penny.operations.commanding import command
from tests.standins.model import ModelServer
from tests.standins.searxng import SearXNG
from tests.standins.telegram import TelegramService

KEY = "sk-right-0123456789"


@pytest.fixture
def model():
    with ModelServer(key=KEY, script=lambda _: {"colour": "green"}) as server:
        yield server


@pytest.fixture
def telegram(configure):
    with TelegramService() as service:
        configure(TELEGRAM_API_URL=service.url)
        yield service


def wizard(*answers):
    def run():
        try:
            Wizard(Configuration()).run()
        except typer.Exit as ending:
            return ending.exit_code

    return command(typed="".join(f"{answer}\n" for answer in answers), run=run)


def test_the_wizard_tries_each_answer_and_can_be_run_again(home, model, telegram):
    home.mkdir()
    (env := home / ".env").write_text("# Mine\nLOG_LEVEL=DEBUG\n")
    with SearXNG() as searxng:
        first = wizard(
            "",
            *("server", model.url, "", "sk-wrong-0123456789", "again", "", "", "", KEY),
            *("google", "searxng", "no address", "again", "", searxng.url),
            *("telegram", "1:wrong", "7", "keep"),
        )

    assert first.status == 0 and KEY not in first.text and "sk-wrong" not in first.text
    assert "fail  model" in first.text and "ok    model: test-model" in first.text and searxng.requests
    assert "fail  telegram" in first.text and "SEARCH_BACKENDS is also set in the environment" in first.text
    saved = env.read_text()
    assert saved == (
        f"# Mine\nLOG_LEVEL=DEBUG\nLLM_API_URL={model.url}\nLLM_API_KEY={KEY}\nSEARCH_BACKENDS=searxng\n"
        f"SEARXNG_URL={searxng.url}\nTELEGRAM_BOT_TOKEN=1:wrong\nTELEGRAM_ALLOWED_PEERS=7\n"
    )

    again = wizard(*[""] * 9, "skip")
    assert again.status == 0 and env.read_text() == saved and KEY not in again.text

    assert wizard("", "none", "", "none").status == 0
    assert Configuration().supposing({})[0].channels == [] and "1:wrong" in env.read_text()
    assert KEY not in env.read_text()


def test_auto_clears_the_saved_server_on_a_second_try_too():
    answers = {}
    command(typed="\n", run=lambda: answers.update(questions.about("model", {"LLM_MODEL": "mine"})))
    assert answers == {"LLM_API_URL": None, "LLM_MODEL": "mine", "LLM_MODEL_PATH": None}


def test_stopping_the_wizard_keeps_the_finished_steps(home):
    assert wizard("", "none", "searxng").status == 130
    assert (home / ".env").read_text() == "LLM_API_URL=none\n"


def test_a_servers_key_does_not_reach_the_next_by_way_of_no_server(home):
    home.mkdir()
    (home / ".env").write_text(f"LLM_API_URL=http://first.invalid\nLLM_API_KEY={KEY}\n")
    for url in ("none", "http://second.invalid"):
        command("init", "--model-url", url, "--no-check")
    assert Configuration().saved == {"LLM_API_URL": "http://second.invalid"}


def test_a_script_saves_nothing_unless_all_of_it_works_or_it_insists(home, model, telegram, configure):
    flags = ("init", "--model-url", model.url, "--telegram-owner", "7")
    assert "no terminal" in command("init").text
    assert "TELEGRAM_BOT_TOKEN is needed" in command(*flags).text
    assert "sesame" not in command(*flags, "--secrets-stdin", typed="sesame==\n").text.lower()
    configure(TELEGRAM_BOT_TOKEN=telegram.token)

    failed = command(*flags)
    assert failed.status == 1 and "model failed" in failed.text and not (home / ".env").exists()

    assert command(*flags, "--secrets-stdin", typed=f"LLM_API_KEY={KEY}\n").status == 0
    assert Configuration().saved == {
        "LLM_API_URL": model.url,
        "LLM_API_KEY": KEY,
        "TELEGRAM_ALLOWED_PEERS": "7",
        "TELEGRAM_BOT_TOKEN": telegram.token,
    }

    with ModelServer(key="another") as other:
        assert command("init", "--model-url", other.url, "--force").status == 0
    assert Configuration().saved["LLM_API_URL"] == other.url
    assert other.requests and not any(KEY in str(request.headers) for request in other.requests)
