import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from core.definitions import MAX_FILE_BYTES, read_definition, read_folder, written
from core.errors import SettingsError


class Step(BaseModel, extra="forbid"):
    priority: int = 50


class Recipe(BaseModel, extra="forbid"):
    name: str
    steps: list[Step] = []


GOOD = "---\nname: no\nsteps:\n  - priority: 3\n  - priority:\n---\n\nCafé.\n\n---\nMore.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [GOOD, "\n" + GOOD.replace("\n", "\r\n"), GOOD.replace("  - ", "\t- ")])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, text):
    (path := tmp_path / "a.md").write_bytes(text.encode(encoding))

    read = read_definition(path, Recipe)

    assert read.fields == Recipe(name="no", steps=[Step(priority=3), Step()])
    assert read.body == "Café.\n\n---\nMore."


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("---\nname: a\n", "line 1: the front matter is never closed"),
        ("---\nsteps: []\nname: a: b\n---\n", "line 3: this is not valid YAML"),
        ("---\nsteps: []\nname: 'a\nb\n---\n", "line 3: this is not valid YAML"),
        ("---\nname: a\nsteps:\n  - priority: 1\n  - priority: hunter2\n---\n", "line 5: priority: it should be"),
        ("---\nname: a\nnmae: b\n---\n", "line 3: there is no key “nmae”"),
        ("---\nname: a\nname: b\n---\n", "line 3: each key"),
        ("---\nname: a\nsteps: &x [*x]\n---\n", "line 3: an alias"),
        ("Only a body.", "line 1: “name” is missing"),
        ("\n\n\0", "line 3: this is no text"),
        pytest.param("a" * (MAX_FILE_BYTES + 1), "is over 200,000 bytes", id="large"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_the_others_are_read(tmp_path, text, told):
    (tmp_path / "bad.md").write_text(text)
    (tmp_path / "good.md").write_text(GOOD)

    folder = read_folder(tmp_path, "*.md", Recipe)

    [problem] = folder.problems
    assert problem.startswith(str(tmp_path / "bad.md")) and told in problem and "hunter2" not in problem
    assert [each.path.name for each in folder.definitions] == ["good.md"]


def test_a_change_counts_at_once_and_a_later_fault_gets_its_line(tmp_path):
    (path := tmp_path / "a.md").write_text(GOOD)
    first = read_definition(path, Recipe)
    path.write_text(written({"name": "a: b"}, "New."))

    assert read_definition(path, Recipe).fields.name == "a: b"
    assert str(first.error("too high", "steps", 0, "priority")).endswith("line 4: too high.")
    assert str(first.error("too long")).endswith("line 8: too long.")


@given(st.text("-:[]{}&*!|>'\"#%? \t\n\x7fname", max_size=40))
def test_any_front_matter_is_read_or_refused_with_a_line(tmp_path, front):
    (path := tmp_path / "a.md").write_text(f"---\n{front}\n---\n")
    try:
        assert isinstance(read_definition(path, Recipe).fields.name, str)
    except SettingsError as error:
        assert ", line " in str(error)
