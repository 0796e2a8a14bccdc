import io

import pytest
from dotenv import dotenv_values
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from penny.operations.env_file import changed, write

AWKWARD = st.lists(st.sampled_from("'\"\\#$ =\n\r\t\x1b\x85\ufeff\u2028naé🦦")).map("".join)


@given(AWKWARD, AWKWARD)
def test_any_value_comes_back_as_it_was_given_and_can_be_replaced(first, second):
    text = changed("A=1 # why\nB=2", {"A": first, "C": first})
    text = changed(text, {"A": second})

    assert dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False) == {
        "A": second,
        "B": "2",
        "C": first,
    }
    assert " # why\nB=2\n" in text


def test_a_change_leaves_the_rest_of_the_file_alone():
    text = '# Mine\n\nexport a = "x # y" # note\nB=gone # was slow\n\nnot a line\nA=again\nD= # empty\n'

    assert changed(text, {"A": "$HOME", "B": None, "D": "1"}) == (
        "# Mine\n\nexport A='$HOME' # note\n# was slow\n\nnot a line\nD=1 # empty\n"
    )
    with pytest.raises(InputError, match="not text"):
        changed(text, {"A": "\0"})


def test_a_linked_file_stays_linked_and_becomes_private(tmp_path):
    (real := tmp_path / "dotfiles.env").write_text("A=1\n")
    (link := tmp_path / ".env").symlink_to(real)

    write(link, "A=2\n")

    assert link.is_symlink() and real.read_text() == "A=2\n" and real.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "dotfiles.env"]
