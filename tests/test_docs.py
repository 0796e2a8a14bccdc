import re
from pathlib import Path

from team.settings import TeamSettings
from tests import reference

ROOT = Path(__file__).parents[1]


def test_the_reference_matches_the_code():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


def test_every_line_of_the_example_env_file_is_a_valid_setting():
    example = dict(re.findall(r"^# ?([A-Z_]+)=(\S+)", (ROOT / ".env.example").read_text(), re.MULTILINE))

    settings = TeamSettings.load(example | {"PENNY_HOME": "home"})

    assert example and {name.lower() for name in example} <= settings.model_fields_set


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([\w./-]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
