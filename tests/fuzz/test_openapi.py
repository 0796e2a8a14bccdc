import gc

import pytest


@pytest.mark.slow
async def test_no_generated_request_gets_a_500_or_a_broken_stream(world, tmp_path):
    gc.collect()  # Python 3.11 can fail to parse a module if a finaliser reports an error meanwhile.
    from tests.fuzz.barrage import GenerationMode, barrage  # The default run need not import schemathesis.

    tally = await barrage(world, tmp_path / "files", examples=2, modes=[GenerationMode.POSITIVE])
    assert tally.faults == []
    assert len(tally.operations) > 80
    assert tally.statuses[200] > 50 and tally.statuses[422] > 30 and not tally.statuses[401]
