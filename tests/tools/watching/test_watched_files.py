import json

import pytest

from core.errors import InputError
from tools.watching.lockfiles import format_of, packages_in
from tools.watching.opml import subscriptions_in
from tools.watching.saved import text_of

NPM = {"packages": {"": {"name": "app"}, "node_modules/a/node_modules/@sea/kelp": {"version": "1.2.0"}}}
LOCKS = [
    ("package-lock.json", json.dumps(NPM, indent=1), "npm @sea/kelp"),
    ("package-lock.json", '{"dependencies": {"k": {"version": "npm:@sea/kelp@1.2.0"}}}', "npm @sea/kelp"),
    ("yarn.lock", '# yarn lockfile v1\n\n"@sea/kelp@^1.0", "@sea/kelp@^1.1":\n  version "1.2.0"\n', "npm @sea/kelp"),
    (
        "yarn.lock",
        '__metadata:\n  version: 8\n"app@workspace:.":\n  version: 0.0.0\n"kelp@npm:^1":\n  version: 1.2.0\n',
        "npm kelp",
    ),
    ("pnpm-lock.yaml", "packages:\n  '@sea/kelp@1.2.0(rock@2.0.0)': {}\n", "npm @sea/kelp"),
    ("pnpm-lock.yaml", "packages:\n  /kelp/1.2.0_rock@2.0.0: {}\n", "npm kelp"),
    ("requirements-dev.txt", "# café\n-e .\nTide_Pool[x] == 1.2.0 ; os_name=='nt' \\\n --hash=a:b\n", "PyPI tide-pool"),
    ("poetry.lock", '[[package]]\nname = "kelp"\nversion = "1.2.0"\n', "PyPI kelp"),
    (
        "uv.lock",
        '[[package]]\nname = "app"\nsource = {editable = "."}\n'
        '[[package]]\nname = "kelp"\nversion = "1.2.0"\nsource = {registry = "x"}\n',
        "PyPI kelp",
    ),
    ("Pipfile.lock", '{"_meta": {"a": 1}, "default": {"kelp": {"version": "==1.2.0"}}}', "PyPI kelp"),
    (
        "Cargo.lock",
        '[[package]]\nname = "app"\nversion = "0.1.0"\n'
        '[[package]]\nname = "kelp"\nversion = "1.2.0"\nsource = "registry+x"\n',
        "crates.io kelp",
    ),
    ("go.sum", "sea.test/kelp v1.1.0/go.mod h1:a=\nsea.test/kelp v1.2.0 h1:b=\n", "Go sea.test/kelp"),
    (
        "Gemfile.lock",
        "PATH\n  specs:\n    app (0.1)\n\nGEM\n  specs:\n    kelp (1.2.0-java)\n      rock (2)\n",
        "RubyGems kelp",
    ),
    ("composer.lock", '{"packages": [{"name": "sea/kelp", "version": "v1.2.0"}]}', "Packagist sea/kelp"),
]


@pytest.mark.parametrize(("name", "text", "expected"), LOCKS)
def test_each_lock_file_however_it_was_saved(tmp_path, name, text, expected):
    for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")):
        (path := tmp_path / name).write_bytes(text.replace("\n", line_end).encode(encoding))
        assert packages_in(text_of(path), format_of(str(path))) == ([(*expected.split(), "1.2.0")], 0)


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("package-lock.json", '{"packages": {', "damaged"),
        ("composer.lock", "[]", "damaged"),
        ("requirements.txt", "kelp>=1\nrock==2.*", "pins no package"),
        ("yarn.lock", "<<<<<<< HEAD\n", "merge conflict"),
    ],
)
def test_a_useless_lock_file_does_not_pass_for_a_clean_one(name, text, told):
    with pytest.raises(InputError, match=told):
        packages_in(text, name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_opml_as_people_save_it(tmp_path, encoding):
    (path := tmp_path / "feeds.opml").write_text(
        '\n<?xml version="1.0" encoding="UTF-8"?><opml><body><outline text="Food & drink">'
        '<outline title="Café <3" xmlurl=" http://a.test/rss?x=1&copy=2 "/><outline xmlUrl="feed://b.test/atom"/>'
        '</outline><outline text="B" xmlUrl="https://b.test/atom"/><outline xmlUrl="notes.xml"/></body></opml>',
        encoding,
    )
    found = subscriptions_in(text_of(path), path.name)
    assert found.titles == {"http://a.test/rss?x=1&copy=2": "Café <3", "https://b.test/atom": ""}
    assert (found.unusable, found.damaged) == (1, False)


def test_opml_that_is_cut_short_or_declares_entities_says_so():
    assert subscriptions_in('<opml><body><outline xmlUrl="http://a.test/"/><outl', "a").damaged
    with pytest.raises(InputError, match="entities"):
        subscriptions_in('<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', "a")
