import logging
import sqlite3
import traceback
from datetime import UTC, datetime

import pytest

from core.errors import InputError
from core.log_entries import read_entries
from core.logs import drop_lines, log_files, log_path, logging_to_file
from penny.operations.errors import moment
from team.monitor.faults import fault_in
from team.monitor.following import FIRST_LOOK_BYTES, new_errors
from team.monitor.installed import Installed
from team.monitor.reports import Report, body, briefing

log = logging.getLogger("penny.turns")
CODE = Installed()
HEAD = "2026-08-05 10:00:00,000 - penny.turns - ERROR - "
TRACEBACK = 'Traceback (most recent call last):\n  File "/app/penny/operations/errors.py", line 9, in moment\n'


class Reader:
    def __init__(self, settings):
        self.settings, self.bookmark = settings, None
        log_path(settings).parent.mkdir(parents=True, exist_ok=True)

    def entries(self):
        entries, self.bookmark = new_errors(self.settings, self.bookmark)
        return entries

    def messages(self):
        return [entry.message for entry in self.entries()]

    def logs(self, *messages):
        with logging_to_file(self.settings):
            for message in messages:
                log.warning("Only a warning")
                log.error(message)

    def append(self, text):
        with log_path(self.settings).open("ab") as file:
            file.write(text.encode(errors="surrogateescape"))


@pytest.fixture
def reader(configure):
    return Reader(configure(LOG_MAX_BYTES=1000, LOG_BACKUP_COUNT=12))


def fault_of(text):
    return fault_in([*read_entries(text.splitlines(keepends=True), ["ERROR"])][-1], CODE)


def test_each_error_is_read_once_however_often_the_log_rotates_between_cycles(reader):
    assert reader.messages() == []
    for count in (1, 0, 9, 70, 2, 70):
        messages = [f"Error {number} of {count}" for number in range(count)]
        reader.logs(*messages)
        assert reader.messages() == messages
    assert len(log_files(reader.settings)) == 13

    reader.logs(*map(str, range(200)))  # The file that was being read is gone.
    kept = "".join(file.read_text() for file in log_files(reader.settings))
    assert len(reader.messages()) == kept.count(" - ERROR - ") and reader.messages() == []


def test_nothing_is_lost_when_the_log_is_emptied_rewritten_or_deleted(reader):
    reader.logs("one")
    assert reader.messages() == ["one"]
    log_path(reader.settings).write_text("")
    reader.logs("a longer one", "about example.org")
    assert reader.messages() == ["a longer one", "about example.org"]
    reader.logs("new")
    drop_lines(reader.settings, lambda line: "example.org" in line)
    assert reader.messages()[-1] == "new"
    log_path(reader.settings).unlink()
    assert reader.messages() == []
    reader.logs("anew")
    assert reader.messages() == ["anew"]


def test_the_first_look_takes_only_the_tail(reader):
    reader.append(f"{HEAD}long ago\n{'.' * FIRST_LOOK_BYTES}\n{HEAD}just rotated\n")
    reader.logs("now")
    assert reader.messages() == ["just rotated", "now"]


def test_an_entry_cut_anywhere_in_a_line_or_its_traceback_is_read_when_it_is_whole(reader):
    text = f"{HEAD}Run 1 failed\n{TRACEBACK}KeyError\n"
    for cut in set(range(1, len(text))) - {text.index("Traceback")}:
        reader.append(text[:cut])
        assert reader.entries() == []
        reader.append(text[cut:])
        assert [(each.exception, len(each.frames)) for each in reader.entries()] == [("KeyError", 1)]


def test_an_entry_that_is_never_finished_still_counts_and_hides_no_other(reader):
    reader.append(f"{HEAD}first\n{TRACEBACK}{HEAD.replace('ERROR', 'INFO')}Started\n")
    assert reader.messages() == ["first"]
    reader.append(f"{HEAD.replace('ERROR', 'INFO')}The disk is fu{HEAD}second\n{HEAD}thi")
    assert reader.messages() == ["second"]
    assert reader.messages() == ["thi"]


def test_bad_bytes_and_huge_lines_hide_nothing(reader):
    reader.entries()
    reader.append(
        f"{HEAD}\udcff\0{'x' * 2_000_000}\r\n{TRACEBACK}KeyError\r\n{HEAD.replace('ERROR', 'CRITICAL')}next\n"
    )
    huge, following = reader.entries()
    assert len(huge.message) < 20_000 and (huge.exception, following.message) == ("KeyError", "next")


def test_a_real_traceback_keeps_its_places_and_none_of_its_words(reader):
    with logging_to_file(reader.settings):
        try:
            moment("Marta's birthday", datetime.now(UTC))
        except InputError as error:
            log.exception("Run %s failed", error)
    fault = fault_in(reader.entries()[0], CODE)
    assert (fault.logger, fault.wording, fault.exception) == ("penny.turns", "Run %s failed", "InputError")
    frame = fault.frames[-1]
    assert (frame.file, frame.function) == ("penny/operations/errors.py", "moment")
    assert f"{frame.line}         raise InputError(" in briefing(fault, None)
    assert "Marta" not in fault.model_dump_json()


def test_a_librarys_frames_and_exceptions_are_code_too():
    fault = fault_of(
        f"{HEAD.replace('penny.turns', 'asyncio.marta')}reported at base_events.py:1\n{TRACEBACK}"
        '  File "C:\\Users\\marta\\Lib\\json\\decoder.py", line 1, in raw_decode\njson.JSONDecodeError: Marta\n'
    )
    assert (fault.logger, fault.exception) == ("asyncio.…", "JSONDecodeError")
    assert list(map(str, fault.frames)) == ["penny/operations/errors.py in moment", "json/decoder.py in raw_decode"]
    assert fault_of(f"{HEAD}x\n{TRACEBACK}{sqlite3.OperationalError.__name__}\n").exception == "OperationalError"


@pytest.mark.parametrize("exception", ["MartaError", "KeyError: Marta", "marta.KeyError", "Marta", "Settings"])
def test_a_message_that_imitates_the_log_carries_no_words_through(exception):
    fault = fault_of(
        f"{HEAD}Dear diary\n{HEAD.replace('turns', 'Marta')}Marta\n{TRACEBACK}"
        '  File "/home/marta/penny/marta.py", line 1, in moment\n'
        '  File "/app/penny/turns.py", line 1, in marta\n'
        '  File "/app/penny/marta/../turns.py", line 1, in <module>\n'
        '  File "/home/marta/penny/turns.py", line 5550123, in <module>\n'
        f"    Marta's number\n{exception}\n"
    )
    told = briefing(fault, None) + body(Report(title="A", analysis="B"), fault, None)
    assert "penny/turns.py in <module>" in told
    assert not any(word in told.lower() for word in ("marta", "diary", "5550123", "settings", "/app"))


def test_a_signature_outlasts_lines_values_and_callers_but_tells_faults_apart():
    text = f"{HEAD}Run 1 failed\n{TRACEBACK}KeyError\n"
    same = [text, text.replace("line 9", "line 40"), text.replace("Run 1", "Run 2"), text.replace("turns", "chores")]
    same += [text.replace("/app/", "/opt/penny/lib/python3.12/site-packages/")]
    others = [text.replace("KeyError", "OSError"), text.replace("moment", "troubles"), f"{HEAD}Run 1 failed\n"]
    others += [f"{HEAD}The inbox is held up: {cause}\n" for cause in ("The disk is full.", "It is locked.")]
    assert len({fault_of(each).signature for each in same}) == 1
    assert len({fault_of(each).signature for each in same + others}) == 5


def of_another_version(function="handle_message", exception="KeyError: 'Marta'"):
    return (
        "2026-08-05 10:00:00 - penny.agent - ERROR - Could not answer Marta\nTraceback (most recent call last):\n"
        f'  File "/home/marta/penny/penny/agent.py", line 212, in {function}\n    reply = cache[sender]\n{exception}\n'
    )


def test_a_plain_log_of_another_version_still_tells_where_and_what():
    fault = fault_of(of_another_version(exception="penny.search.SearchLimitError: Marta"))
    assert str(fault) == "SearchLimitError at penny/agent.py in handle_message" and fault.logger == "penny.agent"
    assert "another version" in briefing(fault, None) and "marta" not in fault.model_dump_json().lower()
    assert str(fault_of(of_another_version("greet_marta_5550123"))) == "KeyError at penny/agent.py in greet_…_…"


def test_errors_of_another_version_stay_apart_and_their_repeats_do_not():
    head = "2026-08-05 10:00:00 - penny.agent - ERROR - "
    kinds = [
        [of_another_version(), of_another_version(exception="KeyError: 'Jonas'").replace("212", "230")],
        *([of_another_version(function)] for function in ("send_reply", "xyzzy", "plugh")),
        *([of_another_version(exception=name)] for name in ("XyzzyError", "PlughError")),
        [f"{head}Failed to send to Marta\n", f"{head}Failed to send to Jonas\n"],
        [f"{head}Search failed: {query}\n" for query in ("red wine", "the news")],
        [f"{head.replace('agent', 'research')}Search failed: red wine\n"],
        [f"{head}Timed out after {seconds} s\n" for seconds in (5, 30)],
    ]
    signatures = [{fault_of(text).signature for text in kind} for kind in kinds]
    assert all(len(each) == 1 for each in signatures) and len(set().union(*signatures)) == len(kinds)


def test_a_group_of_exceptions_is_known_by_the_one_inside():
    try:
        moment("Marta's birthday", datetime.now(UTC))
    except InputError as error:
        group = "".join(traceback.format_exception(ExceptionGroup("Marta", [error])))
    assert str(fault_of(f"{HEAD}Run 1 failed\n{group}")).startswith("InputError at penny/operations/errors.py:")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("`moment` in errors.py raises KeyError", True),
        ("A KeyError, at the moment", False),
        ("`moment` in errors.py raises OSError", False),
    ],
)
def test_only_plain_words_name_a_fault(text, named):
    assert fault_of(f"{HEAD}Run 1 failed\n{TRACEBACK}KeyError\n").is_named_in(text) == named
