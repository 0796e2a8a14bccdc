from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from memory.stores import open_memory


async def test_calls_that_were_logged_before_usage_was_kept_are_counted(configure, clock, home):
    home.mkdir()
    engine = create_engine(f"sqlite:///{home / 'penny.db'}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "memory:migrations")
        command.upgrade(config, "0018")
        then = "2026-08-04 23:59:59.999999"
        connection.exec_driver_sql(
            "INSERT INTO runs (id, graph, started, trace) VALUES ('r', 'history', ?, '{}')", (then,)
        )
        connection.exec_driver_sql(
            "INSERT INTO model_calls (run_id, time, purpose, model, messages, response, thinking, prompt_tokens, "
            "reply_tokens, seconds, outcome, error) VALUES (?, ?, 'any', 'small', '[]', '', '', ?, ?, 1, ?, '')",
            [("r", then, 900, 40, "ok"), ("r", then, None, None, "failed"), (None, then, None, None, "cancelled")],
        )
    engine.dispose()

    settings = configure(LLM_PRICES="other = .5 / 1; small=$1/2.50")
    async with open_memory(settings, {}, clock) as memory:
        used = await memory.usage.by_day(clock.now(), 2, settings.llm_prices)

    assert [(str(each.day), each.role, each.calls, each.uncounted, str(each.cost)) for each in used] == [
        ("2026-08-04", "chat", 1, 1, "None"),
        ("2026-08-04", "history", 1, 0, "0.001"),
    ]
