"""A spoilt file is read as far as it goes, or refused in words of our own."""

import csv
import io
import json
import zipfile
from contextlib import suppress
from datetime import UTC
from typing import get_args

import httpx
from hypothesis import example, given
from hypothesis import strategies as st

from core.environment import read_environment
from core.errors import FetchError, InputError, SettingsError
from core.parameters import DECLARED
from core.settings import Settings
from memory.transfer.entries import Entry
from memory.transfer.found import LeftOut, Problem
from memory.transfer.reading import Reader
from nodes.verbs.dispatch.catalogue import commands_file, named_commands
from tests.fuzz.mutation import brief, spoilt_bytes, spoilt_json, spoilt_text
from tools.mcp.declared import read_servers
from tools.reading.bookmarks import in_export
from tools.reading.sheets import read_sheet, sheet_sections
from tools.watching import feeds
from tools.watching.lockfiles import packages_in
from tools.watching.opml import subscriptions_in
from tools.web import Fetched, is_web_url

TIME = "2024-02-01T13:56:00Z"
SAID = {"id": "a", "author": {"role": "user"}, "create_time": 1.7e9}
CHATGPT = {
    "current_node": "a",
    "mapping": {"a": {"parent": None, "message": SAID | {"content": {"content_type": "text", "parts": ["Hi"]}}}},
}
CLAUDE = {"chat_messages": [{"uuid": "a", "sender": "human", "created_at": TIME, "text": "Hi", "content": []}]}
LINE = {"id": 1, "time": TIME, "role": "user", "text": "Hi", "speaker": "Ada"}
OURS = {"penny": "message", "time": TIME, "role": "user", "text": "Hi", "number": 1, "sources": [{"url": "a"}]}
LOCKS = {
    "package-lock.json": '{"packages": {"node_modules/@a/b": {"name": "b", "version": "1.2.0"}}}',
    "npm-shrinkwrap.json": '{"dependencies": {"a": {"version": "npm:b@1.0", "dependencies": {}}}}',
    "yarn.lock": '"a@^1.0", a@1:\n  version "1.2.0"\n',
    "pnpm-lock.yaml": "packages:\n  /a@1.2.0(b@1):\n    dev: false\n    time: 2024-02-01\n",
    "uv.lock": '[[package]]\nname = "a"\nversion = "1.2"\nsource = { registry = "b" }\n',
    "Pipfile.lock": '{"default": {"a": {"version": "==1.2"}}}',
    "requirements.txt": "a[b]==1.2 ; python_version > '3'\n",
    "Cargo.lock": '[[package]]\nname = "a"\nversion = "1.2.0"\nsource = "registry+b"\n',
    "go.sum": "a.example/b v1.2.0 h1:c=\n",
    "Gemfile.lock": "GEM\n  specs:\n    a (1.2.0-java)\n",
    "composer.lock": '{"packages": [{"name": "a/b", "version": "v1.2.0"}]}',
}
RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Tides &amp; boats</title><item><title>A &#233;</title>
<link>/a</link><guid>1</guid><pubDate>Thu, 01 Feb 2024 13:56:00 +0100</pubDate></item></channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><link href="https://a.example/b"/>
<summary type="html"><![CDATA[<b>A</b>]]></summary><updated>{TIME}</updated></entry></feed>"""
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><DT><H3>Sea</H3><DL><DT><A HREF="https://a.example/" TAGS="a,b">Tides &amp; boats</A></DL></DL>"""
BACKUP = {"type": "text/x-moz-place-container", "children": [{"title": "A", "uri": "https://a.example/", "tags": "a"}]}
COMMANDS = '[tea]\nrun = ["brew", "{kind}"]\nplaceholders = ["kind"]\ntimeout = 60\nenv = { CUP = "1" }\n'
SERVERS = {
    "a": {"command": "a", "args": ["b"], "env": {"C": "${D}"}},
    "b": {"url": "http://b.example:80/", "timeout": 5},
}

words = st.text("aZ9é尢😀\"',;|#=$", min_size=1, max_size=8)


def storable(text):
    return "\0" not in text and text.encode(errors="replace").decode() == text


def zipped(value):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("conversations.json"), json.dumps(value), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def imported(folder, content):
    (path := folder / "past").write_bytes(content)
    (database := folder / "penny.db").touch()
    found = list(Reader(path, UTC, database).read())
    assert all(isinstance(each, (*get_args(Entry), LeftOut, Problem)) for each in found)
    entries = [each for each in found if isinstance(each, get_args(Entry))]
    assert all(type(entry).model_validate_json(entry.model_dump_json()) for entry in entries)
    return entries


@given(spoilt_json(CHATGPT, CLAUDE, LINE, OURS))
def test_a_spoilt_record_does_not_cost_an_import_the_next(tmp_path, record):
    lines = f"{json.dumps(record)}\n{json.dumps(LINE | {'id': 'last', 'text': 'Bye'})}\n"
    assert imported(tmp_path, lines.encode())[-1].text == "Bye"


@brief
@given(spoilt_bytes(zipped([CHATGPT])) | spoilt_bytes(json.dumps([CLAUDE], indent=1).encode()))
def test_a_damaged_export_is_read_or_refused(tmp_path, content):
    with suppress(InputError):
        imported(tmp_path, content)


@brief
@given(st.dictionaries(st.sampled_from(["A", "B_2"]), words), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_an_env_file_gives_back_what_was_quoted(tmp_path, values, encoding):
    lines = [f"{name.lower()} = {json.dumps(value, ensure_ascii=False)} # Why\r\n" for name, value in values.items()]
    (tmp_path / ".env").write_bytes("".join(lines).encode(encoding))
    assert values.items() <= read_environment().items()


@brief
@given(
    st.sampled_from(sorted({name.upper() for name in Settings.model_fields} - DECLARED.keys())),
    spoilt_text("http://a.example:80/v1", '"~/a, b"', "60", "true", "a=1.5/2,b=3/4", "+447700900123", "Europe/London"),
)
def test_a_spoilt_env_file_gives_settings_or_a_clear_error(tmp_path, name, value):
    (tmp_path / ".env").write_text(f"{name}={value}\n")
    with suppress(SettingsError):
        Settings.load(read_environment())


@given(st.sampled_from(list(LOCKS)).flatmap(lambda kind: st.tuples(st.just(kind), spoilt_text(LOCKS[kind]))))
def test_a_spoilt_lock_file_gives_pinned_packages_or_a_clear_error(lock):
    kind, text = lock
    assert packages_in(LOCKS[kind], kind)[0]
    with suppress(InputError):
        packages, _ = packages_in(text, kind)
        assert all(isinstance(name, str) and version.lstrip("v")[0].isdigit() for _, name, version in packages)


@brief
@given(spoilt_text('<opml version="2.0"><outline text="A &amp; B" xmlUrl="feed://a.example:80/b?c&d"/></opml>'))
def test_spoilt_opml_gives_web_addresses_or_a_clear_error(text):
    with suppress(InputError):
        titles = subscriptions_in(text, "feeds.opml").titles
        assert titles and all(is_web_url(url) and storable(title) for url, title in titles.items())


@brief
@given(spoilt_text(RSS, ATOM))
@example(RSS.replace("&#233;", "&#55357;&#xde00; &#1114112; &#99999999999;"))
async def test_a_spoilt_feed_has_nothing_new_when_it_is_read_again(text):
    fetched = Fetched(url := "https://a.example/feed", 200, httpx.Headers(), text.encode())
    with suppress(FetchError):
        first = await feeds.read(fetched, url, None)
        assert not (await feeds.read(fetched, url, first.state)).items


@given(spoilt_text(BOOKMARKS) | spoilt_json(BACKUP).map(json.dumps))
@example(f"{BOOKMARKS}<![ a>")
@example(f"{BOOKMARKS}&#{'9' * 5000};<p>")
def test_spoilt_bookmarks_give_web_addresses_or_a_clear_error(text):
    with suppress(InputError):
        for place, line in in_export(text) or ():
            assert "http" in line.lower() and storable(place + line)


@brief
@given(st.lists(st.tuples(words, words), min_size=1, max_size=4), st.sampled_from("\t;,|"))
def test_a_sheet_gives_back_its_cells(rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([("Boat", "Port"), *rows])
    sheet = read_sheet(f"sep={separator}\r\n{file.getvalue()}")
    assert (sheet.names, [tuple(row) for _, row in sheet.rows]) == (["Boat", "Port"], rows)


@brief
@given(spoilt_text('sep=;\nBoats\nName;Length\n"Ada; B";4,5\nCleo;6\n', "a,b\n1,2\n"))
def test_a_spoilt_sheet_gives_numbered_rows_or_its_declared_error(text):
    with suppress(csv.Error):
        assert all(line for _, line in sheet_sections(read_sheet(text)))


@brief
@given(spoilt_text(COMMANDS))
@example(COMMANDS.replace("60", "9" * 5000))
def test_spoilt_commands_can_be_run_or_name_their_file(configure, home, text):
    home.mkdir(exist_ok=True)
    commands_file(settings := configure()).write_text(text)
    try:
        assert all(command.run and command.timeout > 0 for command in named_commands(settings).values())
    except SettingsError as error:
        assert "commands.toml" in str(error)


@brief
@given(spoilt_json({"mcpServers": SERVERS}).map(json.dumps) | spoilt_text(json.dumps(SERVERS)))
def test_spoilt_mcp_servers_can_be_reached_or_name_their_file(tmp_path, text):
    (tmp_path / "mcp.json").write_text(text)
    declared = read_servers(tmp_path)
    assert all(bool(server.command) != bool(server.url) for server in declared.servers.values())
    assert all("mcp.json" in problem for problem in declared.problems)
