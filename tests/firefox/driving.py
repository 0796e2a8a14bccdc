"""A real, headless Firefox, and a whole Penny on a thread beside it, so that a test can be plain blocking code."""

import asyncio
import inspect
import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.firefox.service import Service
from selenium.webdriver.support.wait import WebDriverWait

from tests.standins.server import StandIn

ROOT = Path(__file__).parents[2]
ADD_ON_ID = "penny@penny-companion"
WIDTHS = {"sidebar": (320, 720), "phone": (390, 780), "desktop": (1280, 800)}
PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver", path=f"{ROOT / '.venv/bin'}{os.pathsep}{os.environ['PATH']}")


class Blocking:
    """A `Household` whose coroutines run to their end when called. `call` runs any other on her loop."""

    def __init__(self, household):
        self._household, self._loop = household, asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __getattr__(self, name):
        found = getattr(self._household, name)
        return (
            (lambda *args, **kwargs: self.call(found(*args, **kwargs))) if inspect.iscoroutinefunction(found) else found
        )

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(150)

    @property
    def address(self):
        return str(self.api.base_url).rstrip("/")

    def code(self):
        return self.call(self.api.post("/api/pairing-codes")).json()["code"]

    def add(self, *rows):
        self.call(self.memory.database.run(lambda session: session.add_all(rows)))

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def until(self, probe, seconds=30):
        return WebDriverWait(self.driver, seconds, 0.05, [StaleElementReferenceException]).until(lambda _: probe())

    def all(self, css, text=""):
        """The visible elements that match, and hold `text` or have it in their label."""
        return self.driver.execute_script(
            """const [css, text] = arguments;
            return [...document.querySelectorAll(css)].filter(
                (each) => each.checkVisibility() && (each.textContent + (each.ariaLabel ?? "")).includes(text));""",
            css,
            text,
        )

    def find(self, css, text=""):
        return self.until(lambda: self.all(css, text))[0]

    def gone(self, css, text=""):
        self.until(lambda: not self.all(css, text))

    def click(self, text, css="button, a"):
        self.until(lambda: self.find(css, text).click() or True)

    def type(self, label, *keys):
        """Into the field with that label, in place of what it holds."""
        field = self.until(
            lambda: self.driver.execute_script(
                """return [...document.querySelectorAll("input, textarea, select")].find((each) =>
                    each.checkVisibility() &&
                    (each.ariaLabel ?? each.labels[0]?.textContent ?? "").includes(arguments[0]))""",
                label,
            )
        )
        field.clear()
        field.send_keys(*keys)
        return field

    def sign_in(self, penny):
        """To the web app, as `penny open` does."""
        self.driver.get("about:blank")
        self.driver.get(f"{penny.address}/#pair={penny.code()}")
        self.find("penny-shell")

    @contextmanager
    def add_on(self, xpi):
        """Newly installed, with the page that it opens in front: WebDriver may not go to such a page by itself."""
        driver, first = self.driver, self.driver.current_window_handle
        name = driver.install_addon(str(xpi), temporary=True)
        try:
            [self.own_tab] = self.until(lambda: set(driver.window_handles) - {first})
            driver.switch_to.window(self.own_tab)
            yield
        finally:
            for handle in set(driver.window_handles) - {first}:
                driver.switch_to.window(handle)
                driver.close()
            driver.switch_to.window(first)
            driver.uninstall_addon(name)

    def pair(self, penny):
        self.type("Her address", penny.address)
        self.type("Code", penny.code(), Keys.ENTER)
        self.find("penny-shell")

    @contextmanager
    def browsing(self, url):
        """The owner opens a page in a new tab. After the block it stays open, and the add-on's page is in front."""
        self.driver.switch_to.new_window("tab")
        self.driver.get(url)
        yield
        self.driver.switch_to.window(self.own_tab)

    def run(self, body, *arguments):
        """The result of an async function's body in the page. In the add-on's own, it can use `browser`."""
        result = self.driver.execute_async_script(
            f"""const done = arguments[arguments.length - 1];
            (async (...args) => {{ {body} }})(...arguments)
                .then((value) => done({{value}}), (e) => done({{error: `${{e}}`}}))""",
            *arguments,
        )
        assert "error" not in result, result["error"]
        return result.get("value")

    def chrome(self, body, *arguments):
        """`run` in Firefox's own window, where `addOn` is Firefox's record of ours."""
        with self.driver.context("chrome"):
            return self.run(f'const addOn = WebExtensionPolicy.getByID("{ADD_ON_ID}")?.extension; {body}', *arguments)

    def go(self, page):
        self.driver.execute_script("location.hash = arguments[0]", page)

    def resize(self, name):
        width, height = WIDTHS[name]
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, {"width": width, "height": height})

    def theme(self, name):
        with self.driver.context("chrome"):
            override = {"dark": 0, "light": 1}[name]
            self.driver.execute_script(
                'Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", arguments[0])', override
            )
        self.until(lambda: self.driver.execute_script(f'return matchMedia("(prefers-color-scheme: {name})").matches'))

    def looks(self):
        """Each width in each theme, ending where it began."""
        for theme in ("dark", "light"):
            self.theme(theme)
            for width in WIDTHS:
                self.resize(width)
                yield f"{width}-{theme}"

    def check(self, name):
        """Nothing serious for axe-core and nothing too wide, in every look. PENNY_SCREENSHOTS keeps pictures."""
        self.gone('[aria-busy="true"]')
        self.driver.execute_script((ROOT / "node_modules/axe-core/axe.min.js").read_text() + ";window.axe = axe")
        for look in self.looks():
            if folder := os.environ.get("PENNY_SCREENSHOTS"):
                self.driver.save_screenshot(f"{folder}/{name}-{look}.png")
            wide = (
                'return [...document.querySelectorAll("html, main, dialog")].some((e) => e.scrollWidth > e.clientWidth)'
            )
            assert not self.driver.execute_script(wide), f"{name} is too wide at {look}"
            if look in ("sidebar-dark", "desktop-light"):
                found = self.driver.execute_async_script("axe.run().then(({violations}) => arguments[0](violations))")
                serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
                assert not [(rule["id"], look, rule["nodes"][0]["html"]) for rule in serious]


@contextmanager
def open_firefox():
    """Whatever it sends to another machine, of its own accord or for a page, ends at a stand-in proxy."""
    os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")
    with StandIn() as nowhere:
        host, port = nowhere.host.split(":")
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = PROGRAM, True
        options.add_argument("-headless")
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.trr.mode": 5,
            "network.dns.disablePrefetch": True,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "ui.prefersReducedMotion": 1,
        }
        for scheme in ("http", "ssl"):
            preferences |= {f"network.proxy.{scheme}": host, f"network.proxy.{scheme}_port": int(port)}
        for name, value in preferences.items():
            options.set_preference(name, value)
        service = Service(DRIVER, service_args=["--allow-system-access"])
        with webdriver.Firefox(options, service) as driver:
            firefox = Firefox(driver)
            firefox.resize("desktop")
            yield firefox
