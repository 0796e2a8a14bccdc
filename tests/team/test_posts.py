import re
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

from core.errors import TooLargeError
from team.board import Issue, Said
from team.marks import details, marked, unmarked
from team.posting import safe_text, safe_title
from team.states import State, state_of
from team.transcript import MAX_TRANSCRIPT_CHARS, transcript
from team.trust import owners_in
from tools.plain import visible

NOW = datetime(2026, 8, 5, 10, tzinfo=UTC)
ISSUE = Issue(7, "Kite", "It falls", "ada", "", (), True, NOW, NOW, False, ())


def test_backlog_parks_an_issue_and_otherwise_the_furthest_label_wins():
    assert state_of(["ui"]) is None
    assert state_of(["specification", "Requirements"]) is State.SPECIFICATION
    assert state_of(["in-review", "bug"]) is State.IN_REVIEW
    assert state_of(["in-review", "backlog"]) is State.BACKLOG


def test_codeowners_names_only_users():
    text = (
        "# @old\r\n*  @Ada\t@acme/team cy@example.org @bo-b_x # ask @eve\r\n@types @dee\n/my\\ @folder\n\\#notes @flo"
    )
    assert owners_in(text) == {"ada", "bo-b_x", "dee", "flo"}


def test_marks_come_back_as_they_were_and_only_from_the_first_line():
    marks = ("worker:ci:a b", "worker:cite:-->\n---", "monitor:error:ü%20")
    body = marked("Hello", marks)
    assert unmarked(body) == unmarked(body.replace("\n", "\r\n")) == ("Hello", marks)
    assert body.count("--") == 2
    assert details(marks, "worker:ci") == ["a b"]
    assert unmarked(marked(body, ())) == (body, ())
    with pytest.raises(TooLargeError):
        marked("", ["x" * 5001])


def test_a_post_summons_nobody_and_loads_nothing(configure):
    settings = configure()
    for text in (
        "@ada _@acme/team_ \\@ada &#64;ada &commat;ada",
        "![x](https://example.org/x) ![x][y]\n\n[y]: https://example.org/y",
        '<img src="https://example.org/x"> <!-- hidden -->',
        "<div>\n```\n\n@ada <img src=x>\n```\n@ada",
        "- a\n  ```\n@ada ![x](y)",
        "```\r```\r@ada",
        "``` `\n@ada",
    ):
        safe = safe_text(settings, text)
        shown = re.sub(r"<pre>.*?</pre>", "", MarkdownIt().render(safe), flags=re.DOTALL)
        assert not re.search(r"@\w|<img|<!--", shown), text
        assert visible(safe) == text.replace("\r", "\n")
    assert 'language-mermaid"' not in MarkdownIt().render(safe_text(settings, "``` mermaid\nA@{ img: x }\n```"))
    plain = "Write to ada@example.org if 1 < 2 & see #3!\n\n```python\n@cache\ndef f(): return '<b>'\n```"
    assert safe_text(settings, plain) == plain


def test_a_post_closes_nothing(configure):
    settings = configure()
    for text in (
        "Fixes #3",
        "CLOSED: acme/kite#3",
        "**resolves**\nGH-3",
        "fi\u200bx https://github.com/acme/kite/issues/3",
        "```\ncloses #3\n```",
    ):
        for safe in (safe_text(settings, text), safe_title(settings, text)):
            assert not re.search("fix|close|resolve", safe, re.IGNORECASE) and "3" in safe


def test_a_post_holds_no_secret_and_fits(configure):
    settings = configure(PENNY_GITHUB_TOKEN="a-very-private-word")
    assert safe_text(settings, "a-very-pri\u200bvate-word ghs_4242_" + "x" * 300) == "[secret] [secret]"
    assert safe_title(settings, "Leaks\na-very-private-word") == "Leaks [secret]"
    assert len(safe_title(settings, "@a " * 200)) <= 256
    body = marked(safe_text(settings, "@a " * 40_000), ["x" * 4999])
    assert len(body) <= 65_536 and body.endswith("too long for GitHub.]")


def test_a_transcript_says_who_spoke_and_where():
    said = [
        Said(1, "penny-team[bot]", "```\n## ada\nShip it", NOW, True, ("architect:read:0",)),
        Said(2, "ada", "", NOW, verdict="changes_requested"),
        Said(3, "ada", "Rename it", NOW, place="app.py:3"),
    ]
    tokens = MarkdownIt().parse(transcript(ISSUE, said))
    assert [token.content for token in tokens if token.type == "inline"] == [
        "#7: Kite",
        "Opened by ada:",
        "The team's architect, 2026-08-05 10:00 UTC",
        "ada, in a review (changes requested), 2026-08-05 10:00 UTC",
        "ada, on app.py:3, 2026-08-05 10:00 UTC",
    ]


def test_a_long_transcript_keeps_the_issue_and_the_latest_comments():
    text = transcript(ISSUE, [Said(n, "ada", f"Comment {n} " + "x" * 60_000, NOW) for n in range(5)])
    assert len(text) <= MAX_TRANSCRIPT_CHARS and "It falls" in text and "2 earlier comments" in text
    assert re.findall(r"Comment (\d)", text) == ["2", "3", "4"]
