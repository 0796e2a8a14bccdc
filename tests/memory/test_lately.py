from datetime import timedelta

from sqlalchemy import insert

from core.clock import Clock
from memory.database import Database
from memory.lately import last_said
from memory.schema import MessageRow


async def test_a_long_history_on_a_channel_makes_finding_its_last_message_no_more_work(tmp_path):
    database, now = Database(tmp_path / "penny.db"), Clock().now()

    def work_after(session, numbers):
        said = insert(MessageRow).values(channel="signal", role="user", origin="owner", kind="chat", text="Hi")
        session.execute(said, [{"run_id": f"run-{n}", "time": now + timedelta(seconds=n)} for n in numbers])
        steps, connection = [], session.connection().connection.driver_connection
        connection.set_progress_handler(lambda: steps.append(1), 1)
        assert last_said(session, ["signal"], now).run_id == f"run-{numbers[-1]}"
        connection.set_progress_handler(None, 1)
        return len(steps)

    await database.migrate()
    short = await database.run(lambda session: work_after(session, range(10)))
    long = await database.run(lambda session: work_after(session, range(10, 1000)))
    await database.close()
    assert long < 2 * short
