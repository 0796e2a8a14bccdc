import pytest

from tests.household import _migrated
from tests.penny.operations.backups.homes import sql, write


@pytest.fixture
def lived_in(home):
    write(home, {"personas/pirate.md": "Arr.", "workspace/plans/trip.md": "Oban", ".env": "LLM_MODEL=small\n"})
    (home / "penny.db").write_bytes(_migrated())
    sql(home / "penny.db", "INSERT INTO marks VALUES ('era', 'old')")
    return home
