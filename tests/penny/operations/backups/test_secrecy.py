import gzip
import sys
from pathlib import Path

import pyrage
import pytest

from core.environment import read_environment
from core.errors import InputError, SettingsError
from penny.operations.backups.secrecy import without_keys
from penny.operations.backups.shelf import backups_in
from tests.penny.operations.backups.homes import cli, sql, write


def test_secrets_stay_out_unless_asked_for_and_no_setting_leads_back_to_the_first_home(lived_in, tmp_path, configure):
    elsewhere = (lived_in / "penny.db").rename(tmp_path / "elsewhere.db")
    write(tmp_path, {"app.pem": "hush-pem"})
    settings = (
        f"DB_PATH={elsewhere}\nGITHUB_APP_PRIVATE_KEY_PATH={tmp_path}/app.pem\nLLM_API_KEY=hush-model\nNOTES=hush-notes\n"
        "LLM_CRITIC_API_KEY=hush-critic\nIMAP_PASSWORD=hush\nSEARXNG_URL=http://me:hush@searx.invalid\n"
    )
    files = {
        ".env": settings,
        "token": "hush-token",
        "mcp.yaml": "servers: [{name: a, command: b, args: [--api-key, hush-flag]}]",
        "commands.toml": '[up]\nrun = ["up"]\nenv = {RESTIC_PASSWORD = "hush-restic"}',
        "workspace/.env": "hush",
        "skills/pasted/SKILL.md": "Use hush-model.",
    }
    write(lived_in, files)
    (lived_in / "workspace/link").symlink_to(tmp_path / "app.pem")

    assert "workspace/link" in cli("backup", "-o", "plain")
    cli("backup", "-o", "full", "--with-secrets")
    raw = gzip.decompress(Path("plain").read_bytes())
    assert b"hush" not in raw
    assert b"http://searx.invalid" in raw and b"RESTIC_PASSWORD" in raw

    (tmp_path / "app.pem").unlink()
    configure(PENNY_HOME=(second := tmp_path / "second"))
    assert "DB_PATH" in cli("restore", "full")
    assert configure().db_path is None
    assert configure().github_app_private_key_path.read_text() == "hush-pem"
    assert read_environment()["NOTES"] == "hush-notes"
    assert all((second / name).read_text() == text for name, text in files.items() if name != ".env")
    assert sql(second / "penny.db", "SELECT value FROM marks") == [("old",)]


@pytest.mark.parametrize(
    "text",
    [
        'a: {headers: {Authorization: "Bearer hush-hush"}}',
        "a: {args: [--token=hush-hush]}",
        "a: {args: ['postgres://me:hush-hush@db/x']}",
        "a: {args: [-H, 'X-Api-Key: hush-hush']}",
        "a: {env: {PASSWORD: hush}}",
        'a: {env: {KEY: "hush\\u002dhush"}}',
        "a: b # sk-hush0123456789abcdef",
        "a: [hush",
        "a: {env: {PASSWORD: hush$word1}}",
        "a: b # OLD_KEY: 'hush-hush'",
    ],
)
def test_a_key_written_into_a_declaration_is_blanked_or_the_file_left_out(text):
    assert b"hush" not in (without_keys("mcp.yaml", text.encode(), set()) or b"")


def test_a_declaration_without_keys_stays_as_it_is():
    raw = b'a: {token: HARBOUR_TOKEN, env: {API_KEY: "${NOTES}"}, args: [--key, ~/id]}\r\n'
    assert without_keys("mcp.yaml", raw, set()) == raw


def test_a_backup_is_encrypted_to_its_recipients(lived_in, configure, monkeypatch):
    mine, other = pyrage.x25519.Identity.generate(), pyrage.x25519.Identity.generate()
    write(Path(), {"mine": f"# created today\n{mine}\n", "other": str(other)})
    settings = configure(BACKUP_RECIPIENTS=mine.to_public())
    cli("backup")
    [backup] = backups_in(settings)

    assert b"Oban" in gzip.decompress(pyrage.decrypt(backup.path.read_bytes(), [mine]))
    assert "is sound" in cli("backup", "verify", "--identity", "mine")
    Path("short").write_bytes(backup.path.read_bytes()[:-9])
    for words, reason in [((), "--identity"), (("-i", "other"), "is wrong"), (("short", "-i", "mine"), "damaged")]:
        with pytest.raises(InputError, match=reason):
            cli("backup", "verify", *words)
    monkeypatch.setitem(sys.modules, "pyrage", None)
    with pytest.raises(SettingsError, match=r"pip install .*\[encryption\]"):
        cli("backup")
    assert list(backup.path.parent.iterdir()) == [backup.path]
