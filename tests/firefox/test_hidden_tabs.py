"""The real add-on reads pages for Penny. Firefox takes any name under `.localhost` to be this machine."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from selenium.common.exceptions import TimeoutException
from selenium.webdriver import Keys

from core.errors import FetchError, RefusedError
from tests.household import task_of
from tests.standins.server import Response, StandIn

FILLER = "<p>" + "The club meets on the quay, whatever the weather. " * 6 + "</p>"


def at(penny, name, path, page=None):
    if page is not None:
        penny.site.add(path, page)
    return f"http://{name}.localhost:{urlsplit(penny.site.url).port}{path}"


def redirect(url):
    return Response(status=302, headers={"Location": url})


async def gate(url):
    if urlsplit(url).hostname == "denied.localhost":
        raise RefusedError("Not there.")


def visit(penny, *urls):
    """Each page, or why there is none."""

    async def together():
        return await asyncio.gather(*(penny.penny.tabs.visit(url, gate) for url in urls), return_exceptions=True)

    return penny.call(together())


def tabs(addon):
    return addon.chrome(
        """return [...Services.wm.getEnumerator("navigator:browser")].flatMap((each) => each.gBrowser.tabs)
            .map((tab) => ({hidden: tab.hidden, muted: tab.muted}))"""
    )


def paths(penny):
    return [request.path for request in penny.site.requests]


@pytest.fixture
def willing(addon, penny):
    """With tool use on. Afterwards no tab is left, and nothing has been downloaded."""
    before = tabs(addon)
    addon.go("settings")
    switch = addon.find("#tool-use")
    assert not switch.is_selected() and not penny.penny.tabs.available
    switch.click()
    addon.until(lambda: penny.penny.tabs.available)
    yield addon
    addon.until(lambda: tabs(addon) == before)
    assert addon.chrome("return (await (await Downloads.getList(Downloads.ALL)).getAll()).length") == 0


def test_a_page_is_read_as_the_owner_would_see_it_and_can_do_nothing_else(willing, penny):
    def figures(request):
        penny.site.hang(2.5)
        return "Your berth is number 41." if request.headers["Cookie"] == "member=ada" else "Sign in."

    with willing.browsing(at(penny, "club", "/login", Response("Hello", headers={"Set-Cookie": "member=ada"}))):
        willing.driver.close()
    at(penny, "club", "/figures", figures)
    at(penny, "club", "/file", Response(b"PK", content_type="application/zip"))
    advert = at(penny, "denied", "/advert", "Buy")
    berth = f"""<title>Berths</title>{FILLER}<input value="hunter2"><p id="berth"></p><iframe src="/file"></iframe>
        <script>
          fetch("/figures").then((r) => r.text()).then((text) => (berth.textContent = text));
          const href = URL.createObjectURL(new Blob(["x"]));
          Object.assign(document.createElement("a"), {{href, download: "x.bin"}}).click();
          alert("Welcome");
          onbeforeunload = (event) => event.preventDefault();
          open("{advert}");
        </script>"""
    isolated = Response(berth, headers={"Cross-Origin-Opener-Policy": "same-origin"})
    moved = at(penny, "old", "/moved", redirect(at(penny, "club", "/berth", isolated)))
    kept = Response(
        f"{FILLER}<title>Confined</title><script>if (open()) document.title = 'Free'</script>",
        headers={"Cache-Control": "max-age=600"},
    )
    cached = at(penny, "club", "/kept", kept)

    page, confined = visit(penny, moved, cached)

    assert (page.url, page.title) == (at(penny, "club", "/berth"), "Berths")
    assert "Your berth is number 41." in page.html and "hunter2" not in page.html
    assert "/advert" not in paths(penny) and confined.title == "Confined"
    reopenable = "return (await browser.sessions.getRecentlyClosed()).some(({tab}) => tab?.hidden)"
    willing.until(lambda: not willing.run(reopenable), 10)
    handles = set(willing.driver.window_handles)
    with willing.browsing(cached):
        assert willing.driver.title == "Free"
        for handle in set(willing.driver.window_handles) - handles:
            willing.driver.switch_to.window(handle)
            willing.driver.close()


def test_in_the_chat_one_domain_is_approved_and_read_and_another_is_denied(willing, penny):
    def berth(request):
        number = 41 if request.headers["Cookie"] == "member=ada" else 0
        return f"<title>Berths</title><p id=own></p><script>own.append('Your berth is number {number}.')</script>"

    port = urlsplit(penny.address).port
    penny.start(BROWSER_PORT=port, FETCH_ALLOW_HOSTS="marina.localhost,bank.localhost")
    penny.say("/profile Ada, London")
    with willing.browsing(at(penny, "marina", "/login", Response("Hello", headers={"Set-Cookie": "member=ada"}))):
        willing.driver.close()
    penny.model.script = lambda _: "Your berth is number 41 [1]."
    willing.go("chat")
    willing.until(lambda: penny.penny.tabs.available and not willing.all(".offline", "reached"))

    willing.type("Message", f"/browse {at(penny, 'marina', '/berth', berth)} Which is my berth?", Keys.ENTER)
    willing.find(".approval", "Open marina.localhost")
    assert "/berth" not in paths(penny)
    willing.click("Approve", "button:enabled")
    willing.find(".hers .sources", "Berths")
    assert "Your berth is number 41." in task_of(penny.model.chats[-1])

    willing.type("Message", f"/browse {at(penny, 'bank', '/balance', 'Much')}", Keys.ENTER)
    willing.find(".approval", "Open bank.localhost")
    willing.click("Deny")
    willing.find(".hers", "You blocked bank.localhost")
    assert "/balance" not in paths(penny)


def test_no_redirect_reaches_a_denied_domain_and_no_failure_passes_for_a_page(willing, penny):
    denied = at(penny, "denied", "/secret", "Secret")
    with StandIn() as gone:
        pass
    expected = {
        at(penny, "club", "/http", redirect(denied)): "Not there.",
        at(penny, "club", "/meta", f'<meta http-equiv="refresh" content="0; url={denied}">'): "Not there.",
        at(
            penny, "club", "/script", f'{FILLER}<script>setTimeout(() => location = "{denied}", 200)</script>'
        ): "Not there.",
        at(penny, "club", "/missing"): "an error (404)",
        at(penny, "club", "/locked", Response("No", 401, headers={"WWW-Authenticate": "Basic"})): "an error (401)",
        at(penny, "club", "/paper", Response(b"%PDF-1.4", content_type="application/pdf")): "(application/pdf)",
        at(penny, "club", "/saved", Response("Hi", headers={"Content-Disposition": "attachment"})): "is a file",
        at(penny, "club", "/mail", redirect("mailto:ada@club.localhost")): "not http or https",
        gone.url: "could not load that page (NS_ERROR_CONNECTION_REFUSED)",
    }

    for (url, why), error in zip(expected.items(), visit(penny, *expected), strict=True):
        assert isinstance(error, FetchError) and why in str(error), (url, error)
    assert "/secret" not in paths(penny)


def test_a_page_from_a_service_worker_keeps_no_tab_that_it_opens(willing, penny):
    advert = at(penny, "denied", "/advert", "Buy")
    page = f"{FILLER}<script>document.title = open('{advert}') ? 'Opened' : 'Confined'</script>"
    worker = f"onfetch = (e) => e.respondWith(new Response(`{page}`, {{headers: {{'Content-Type': 'text/html'}}}}))"
    at(penny, "app", "/worker.js", Response(worker, content_type="text/javascript"))
    with willing.browsing(at(penny, "app", "/install", "Hello")):
        willing.run("navigator.serviceWorker.register('/worker.js'); await navigator.serviceWorker.ready")
        willing.driver.close()

    [read] = visit(penny, at(penny, "app", "/offline"))

    assert read.title == "Opened" and "/advert" not in paths(penny)


def test_she_is_back_after_a_restart_or_a_suspension_and_stays_while_idle(willing, penny):
    slow = at(penny, "club", "/slow", lambda _: penny.site.hang() or "")
    port, open_tabs = urlsplit(penny.address).port, tabs(willing)

    def interrupted(by):
        with ThreadPoolExecutor() as pool:
            asked = paths(penny).count("/slow")
            visiting = pool.submit(visit, penny, slow)
            willing.until(lambda: paths(penny).count("/slow") > asked)
            assert {"hidden": True, "muted": True} in tabs(willing)
            by()
            assert isinstance(visiting.result(5)[0], FetchError)
        willing.until(lambda: tabs(willing) == open_tabs and penny.penny.tabs.available, 40)

    interrupted(lambda: penny.start(BROWSER_PORT=port))
    interrupted(lambda: willing.chrome("await addOn.terminateBackground({disableResetIdleForTest: true})"))

    willing.driver.get("about:blank")
    with pytest.raises(TimeoutException):
        willing.until(lambda: not penny.penny.tabs.available, 60)
    [page] = visit(penny, at(penny, "club", "/news", FILLER))
    assert "on the quay" in page.html
