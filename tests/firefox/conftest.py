import pytest

from penny.browser.pages import pack
from tests.conftest import missing
from tests.firefox.driving import DRIVER, PROGRAM, ROOT, Blocking, open_firefox


@pytest.fixture(scope="session")
def one_firefox():
    if not (PROGRAM and DRIVER and (ROOT / "node_modules").is_dir()):
        missing("these need Firefox, geckodriver and `npm install`")
    with open_firefox() as firefox:
        yield firefox


@pytest.fixture
def firefox(one_firefox):
    """Each Penny has a port of her own, so a test starts with no token."""
    yield one_firefox
    one_firefox.driver.get("about:blank")


@pytest.fixture
def penny(world):
    penny = Blocking(world)
    penny.start()
    yield penny
    penny.close()


@pytest.fixture
def app(firefox, penny):
    """The web app, signed in."""
    firefox.sign_in(penny)
    return firefox


@pytest.fixture
def addon(firefox, penny, tmp_path):
    """The real add-on, paired, with its page in front."""
    pack(tmp_path / "penny.xpi")
    with firefox.add_on(tmp_path / "penny.xpi"):
        firefox.pair(penny)
        yield firefox
