import io
import wave

import pytest

from core.messages import Answer
from memory.outbox import post
from tests.standins.images import png
from tools.making.saving import save


def silence():
    with wave.open(saved := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000))
    return saved.getvalue()


@pytest.mark.parametrize("where", ["app", "addon"])
def test_her_files_show_play_and_say_when_they_are_gone(request, penny, tmp_path, where):
    contents = {"a-fox.png": png(640, 320), "mind-the-gap.wav": silence(), "<b>notes.md": b"Notes"}
    files = [save(content, tmp_path / name, replace=False) for name, content in contents.items()]
    answer = Answer(text="Saved in my workspace.", files=files)
    penny.call(
        penny.memory.database.run(
            lambda session: post(session, answer, channel="browser", run_id="made", time=penny.clock.now())
        )
    )
    page = request.getfixturevalue(where)
    page.until(lambda: page.find(".made img").get_property("naturalWidth") == 640)
    page.until(lambda: page.find(".made audio").get_property("duration") == 2)
    (tmp_path / "<b>notes.md").unlink()
    page.click("<b>notes.md", ".made button")
    page.find(".made", "moved or changed")
    if where == "app":
        page.check("made")
