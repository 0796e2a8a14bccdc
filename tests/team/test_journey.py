import pytest

from benchmarks.team import journey


@pytest.mark.slow
async def test_a_feature_travels_to_a_merged_pull_request_and_a_logged_error_becomes_one_bug(office, tmp_path):
    steps = await journey(office, tmp_path)

    assert steps == dict.fromkeys(steps, True)
