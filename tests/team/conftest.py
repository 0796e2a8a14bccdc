import pytest

from tests.standins.github import GitHub
from tests.team.workplace import Workplace


@pytest.fixture
def office(tmp_path, clock):
    with GitHub(clock) as github:
        yield Workplace(tmp_path, github, clock)
