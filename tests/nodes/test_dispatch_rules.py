import time

import pytest

from core.errors import SettingsError
from core.models.tokens import count_tokens
from nodes.planning.intent import without_preamble
from nodes.verbs.dispatch import DISPATCH
from nodes.verbs.dispatch.arguments import DispatchArguments
from nodes.verbs.dispatch.catalogue import named_commands
from nodes.verbs.dispatch.speech import heard
from nodes.verbs.signatures import signatures
from tools.git import host_of
from tools.redaction import without_secrets

ANN = "ann@example.com"
HEARD = {
    "Hey, can you run the backup command?": ("command", {"name": "backup"}),
    "run command disk-usage.": ("command", {"name": "disk-usage"}),
    "run my greet command with 'Ann Lee' twice": ("command", {"name": "greet", "args": ("Ann Lee", "twice")}),
    'commit my notes repo with message "Add soup"': ("git.commit", {"repo": "notes", "message": "Add soup"}),
    "commit all changes in ~/notes with the message: It's in": (
        "git.commit",
        {"repo": "~/notes", "message": "It's in"},
    ),
    "commit my changes with message Tidy": ("git.commit", {"message": "Tidy"}),
    "push my notes repo": ("git.push", {"repo": "notes"}),
    "Push notes to origin, please": ("git.push", {"repo": "notes", "remote": "origin"}),
    "open an issue in acme/kite: It falls\nIn wind.": (
        "github.issue",
        {"repo": "acme/kite", "title": "It falls", "body": "In wind."},
    ),
    "open a draft PR on acme/kite from fix/tail into main titled Mend it": (
        "github.pr",
        {"repo": "acme/kite", "branch": "fix/tail", "base": "main", "title": "Mend it", "draft": True},
    ),
    f"draft an email to {ANN} saying I'm late and save it in my drafts": (
        "mail.draft",
        {"to": (ANN,), "body": "I'm late"},
    ),
    f"save a draft to {ANN} and bo@example.org with subject Notes about tea saying Come.": (
        "mail.draft",
        {"to": (ANN, "bo@example.org"), "subject": "Notes about tea", "body": "Come."},
    ),
    f"write an email to {ANN} asking for the keys. Put it in drafts.": (
        "mail.draft",
        {"to": (ANN,), "about": "asking for the keys."},
    ),
}
NO_REQUESTS = (
    "push notifications",
    "push ups to failure",
    "run a marathon",
    "run the command line",
    "run the same command",
    "how do I run the ls command?",
    "commit to a plan",
    "commit messages should be short",
    "open an issue of the magazine",
    "raise an issue with my landlord: the tap leaks",
    f"draft an email to {ANN} saying I'm late",
    "draft an email to my boss saying I'm late and save it in my drafts",
)


@pytest.mark.parametrize("text", HEARD)
def test_plain_requests_need_no_model(text):
    arguments = DispatchArguments.model_validate(heard(without_preamble(text), None))
    assert (arguments.action, arguments.params.model_dump(exclude_defaults=True)) == HEARD[text]


def test_other_talk_is_left_alone_and_quickly():
    assert [text for text in NO_REQUESTS if heard(text, None)] == []
    started = time.process_time()
    for start in ("run the a command with ", "commit a", f"draft an email to {ANN} with subject ", "push "):
        for filler in (" ", "a.", ", please", " and save it"):
            heard((start + filler * 5000)[:4999], None)
    assert time.process_time() - started < 1


def test_actions_have_other_spellings_and_confirm_is_ignored():
    spellings = {"gh.issue.create": "github.issue", "gh.pr.create": "github.pr", "Git_Push": "git.push", "x": "command"}
    for given, meant in spellings.items():
        assert DispatchArguments.model_validate({"action": given, "confirm": False}).action == meant
    assert "confirm" not in str(DispatchArguments.model_json_schema())
    assert count_tokens(signatures([DISPATCH])) <= 125


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_commands_file_may_be_saved_in_any_way(home, configure, encoding):
    home.mkdir()
    (home / "commands.toml").write_bytes('[Greet]\r\nrun = ["echo", "café"]\r\n'.encode(encoding))
    assert named_commands(configure())["greet"].run == ["echo", "café"]


@pytest.mark.parametrize(
    ("broken", "told"),
    [
        ("[b]\nrun = [ls]", "line 4"),
        ('[b]\nrun = "ls -l"', r"line 3, \[b\]: it needs a list"),
        ('[b]\nrun = ["ls"]\nshell = true', "no key “shell”"),
        ('[b]\nrun = ["{x}"]\nplaceholders = ["x"]', "after the program"),
        ('[A]\nrun = ["ls"]', "differ"),
    ],
)
def test_a_broken_commands_file_is_named_with_its_line(home, configure, broken, told):
    home.mkdir()
    (home / "commands.toml").write_text(f'[a]\nrun = ["ls"]\n{broken}')
    with pytest.raises(SettingsError, match=f"commands.toml.*{told}"):
        named_commands(configure())


def test_keys_are_known_by_their_form(configure):
    token = "ghs_4242_" + ".".join(["eyJ" + "a-b_" * 40] * 3)
    pem = "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----"
    text = f"{token}. https://{'t' * 40}@example.com/a {pem} risk-free"
    assert without_secrets(configure(), text) == "[secret]. https://example.com/a [secret] risk-free"


def test_a_remotes_host():
    urls = (
        "https://me:pw@example.com/a.git",
        "git@example.com:a/b.git",
        "ssh://git@example.com/a",
        "/srv/a:b",
        "file:///a",
    )
    assert [host_of(url) or None for url in urls] == ["example.com"] * 3 + [None] * 2
