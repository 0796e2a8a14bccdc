"""The files that she makes reach every chat service."""

from core.messages import Answer
from memory.outbox import post
from tests.channels.conftest import connect
from tests.standins.images import ImageServer, png
from tools.making.saving import save


async def test_files_arrive_once_under_their_names_or_she_says_where_they_are(world, service, tmp_path):
    with ImageServer() as server:
        await connect(world, service, **server.settings)
        try:
            service.faults.append("broken")
            service.say("/draw a fox")
            drawn = await service.sees("a-fox.png")
            assert (drawn.file, drawn.file_name, len(server.requests)) == (png(), "a-fox.png", 1)

            names = ("notes.md", "talk.mp3", "film.mp4", "gone.txt", "huge.mp4")
            *files, huge = [save(name.encode(), tmp_path / name, replace=False) for name in names]
            (tmp_path / "gone.txt").write_text("A secret")
            answer = Answer(text="Here.", files=[*files, huge.model_copy(update={"size": 200_000_000})])
            await world.memory.database.run(
                lambda session: post(session, answer, channel=service.name, run_id="files", time=world.clock.now())
            )
            world.memory.outbox.bell.ring()
            await service.sees("gone.txt")
        finally:
            await world.stop()
    assert huge.path in service.sent[1].text
    arrived = [(sent.file_name, sent.file) for sent in service.sent[1:]]
    assert arrived == [*((name, name.encode()) for name in names[:3]), (None, None)]
