import pytest

from tests.standins.site import Site
from tools.web import Web


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def web(site, configure, records):
    """A door that may read the stand-in site. It keeps no connections, so there is nothing to close."""
    return Web(configure(FETCH_ALLOW_HOSTS=site.host), records)
