import sqlite3
from contextlib import closing

from memory.transfer import export

ORIGINAL = """
CREATE TABLE messagelog (id INTEGER PRIMARY KEY);
CREATE TABLE domain_permission (id INTEGER PRIMARY KEY, domain, permission, created_at, updated_at);
INSERT INTO domain_permission VALUES
    (1, 'Shop.example', 'allowed', '2026-03-01 10:00:00', NULL), (2, 'bank.example', 'allowed', '2026-03-01', NULL),
    (3, 'co.uk', 'allowed', '2026-03-01', NULL), (4, 'news.example', 'maybe', '2026-03-01', NULL);
"""


async def test_site_rules_come_from_the_original_and_travel_on_without_undoing_a_block(here, new_home, tmp_path):
    with closing(sqlite3.connect(tmp_path / "penny.db")) as connection:
        connection.executescript(ORIGINAL)
    await here.memory.domains.set("bank.example", "blocked")

    imported = await here.bring(tmp_path / "penny.db")
    assert "1 site rule from" in imported.report and (imported.already_there, imported.problem_count) == (1, 2)

    await export(here.memory, tmp_path / "all.jsonl")
    there = await new_home("there")
    await there.bring(tmp_path / "all.jsonl")
    rules = await there.memory.domains.all()
    assert rules == await here.memory.domains.all()
    assert {rule.domain: rule.permission for rule in rules} == {"bank.example": "blocked", "shop.example": "allowed"}
