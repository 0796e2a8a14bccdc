import ast
import sys

import pytest
from typer.testing import CliRunner

from core.errors import InputError, SettingsError
from hermes.keeping import Profile
from hermes.offer import TOOLS
from penny.cli import app
from penny.lending import arguments as limits
from penny.lending.borrower import SCOPES
from penny.lending.hermes import PLUGIN, profile_folder


def install(*arguments):
    return CliRunner().invoke(app, ["hermes", "install", *arguments], catch_exceptions=False).output


def test_install_says_what_is_next_and_leaves_the_config_alone(hermes_home, configure):
    configure(BROWSER_HOST="0.0.0.0", BROWSER_PORT=40404)
    (config := hermes_home / "config.yaml").write_bytes(written := b"# mine\r\nmemory: {provider: honcho}\r\n")

    said = install()

    assert "Installed" in said and "penny_auth.py login" in said and "in place of honcho" in said
    assert Profile(hermes_home).address() == "http://127.0.0.1:40404" and config.read_bytes() == written
    for text in ("", "memory:", "- [", "memory: 2026-13-45", "\0"):
        config.write_text(text)
        assert "memory provider:\n\n  memory:\n    provider: penny" in install()
    configure(BROWSER_HOST="192.0.2.1")
    assert "will not send tokens to http://192.0.2.1:40404" in install()


def test_an_update_replaces_the_plugin_and_keeps_the_login(profile, lender, configure):
    configure(BROWSER_PORT=40404)
    install("--home", str(profile.home))
    (stale := profile.home / "plugins/penny/stale.py").touch()
    (profile.home / "config.yaml").write_text("memory:\n  provider: penny\n")

    said = install("--profile", "default")

    assert "Updated" in said and "login is kept" in said and "provider" not in said
    assert not stale.exists() and [path.name for path in (profile.home / "plugins").iterdir()] == ["penny"]
    assert profile.address() == profile.grant().address == lender.url


def test_the_login_of_the_hosted_connector_does_not_pass_for_hers(hermes_home, configure):
    configure(BROWSER_PORT=40404)
    (hermes_home / "penny").mkdir()
    (hermes_home / "penny/auth.json").write_text('{"access_token": "theirs"}')

    assert "http://127.0.0.1:40404, log in" in install()
    assert Profile(hermes_home).address() == "http://127.0.0.1:40404"


def test_profiles_are_found_as_hermes_finds_them(hermes_home, monkeypatch):
    for name in ("work", "play"):
        (hermes_home / "profiles" / name).mkdir(parents=True)
    assert profile_folder(None, None) == hermes_home
    (hermes_home / "active_profile").write_text("play\n")
    assert profile_folder(None, None).name == "play"
    monkeypatch.setenv("HERMES_HOME", str(hermes_home / "profiles/work"))
    assert [profile_folder(None, name).name for name in (None, "Play", "default")] == ["work", "play", ".hermes"]


def test_what_install_refuses(hermes_home, configure):
    with pytest.raises(SettingsError, match="BROWSER_PORT=0"):
        install()
    configure(BROWSER_PORT=40404)
    (theirs := hermes_home / "plugins/penny/theirs.py").parent.mkdir(parents=True)
    theirs.touch()
    for arguments, told in [
        ((), "not this plugin"),
        (("--profile", "../.."), "profile's name"),
        (("--profile", "typo"), "no Hermes profile"),
        (("--profile", "default", "--home", "."), "not both"),
    ]:
        with pytest.raises(InputError, match=told):
            install(*arguments)
    assert theirs.exists()


def test_the_plugin_imports_only_the_standard_library_and_hermes():
    nodes = [node for file in PLUGIN.glob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}

    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names == {"agent", "hermes_constants"}
    assert not {file.stem for file in PLUGIN.glob("*.py")} & sys.stdlib_module_names, "the script would import these"


def test_the_plugins_limits_and_scopes_are_pennys():
    asked = {name: schema for tool in TOOLS.values() for name, schema in tool.properties.items()}

    assert [tool.scope for tool in TOOLS.values()] == list(SCOPES)
    assert (asked["query"]["maxLength"], asked["limit"]["maximum"]) == (limits.MAX_QUERY_CHARS, limits.MAX_RESULTS)
    assert (asked["content"]["maxLength"], asked["tags"]["maxItems"]) == (limits.MAX_NOTE_CHARS, limits.MAX_TAGS)
    assert asked["tags"]["items"]["maxLength"] == limits.MAX_TAG_CHARS
    assert asked["questions"]["items"]["maxLength"] == limits.MAX_QUESTION_CHARS
