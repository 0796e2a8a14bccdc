"""The chat, in a pseudo-terminal."""

import os
import re
import sys

import pytest

from tests.daemon import COMMAND
from tests.household import plan

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

PROMPT = "›"


def open_chat():
    environment = os.environ | {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1"}
    environment.pop("NO_COLOR", None)
    return pexpect.spawn(COMMAND[0], list(COMMAND[1:]), env=environment, encoding="utf-8", timeout=90)


@pytest.mark.slow
def test_a_first_chat(world, configure):
    configure(**world.settings)
    url = world.publish("Otters", "Sea otters hold hands while they sleep.")
    world.model.queue(plan("search", "sea otters sleep"), "They **hold hands** while they sleep [1].")
    with open_chat() as chat:
        chat.expect("test-model")
        chat.expect(PROMPT)
        chat.send("How do sea otters sleep?\r")
        chat.expect("what should I call you")
        chat.expect(PROMPT)
        chat.send("/pro")
        chat.expect("Show or set your name")
        chat.send("\t Ada, London\r")
        chat.expect_exact("\x1b[1mhold hands")
        chat.expect(f"\x1b]8;[^;]*;{re.escape(url)}")
        chat.expect(PROMPT)

        world.model.queue(world.model.endless("Well, let me see. ", pause=1))
        chat.send("thanks\r")
        chat.expect("Draft, not checked yet")
        chat.sendintr()
        chat.expect("Cancelled")
        assert world.model.hung_up.wait(30)

        chat.expect(PROMPT)
        chat.send("\x1b[A")
        chat.expect("thanks")
        chat.send("\x15/quit\r")
        chat.expect(pexpect.EOF)
    assert chat.exitstatus == 0


@pytest.mark.slow
def test_with_no_model_the_built_in_one_is_offered_and_fetched_only_after_a_yes(world, configure, tmp_path):
    configure(HF_ENDPOINT=world.site.url, HF_HUB_CACHE=tmp_path / "hub")
    for said, requests in (("\r", False), ("y\r", True)):
        with open_chat() as chat:
            chat.expect(r"GB.*\[y/N\]")
            chat.send(said)
            chat.expect(PROMPT)
        assert bool(world.site.requests) == requests
