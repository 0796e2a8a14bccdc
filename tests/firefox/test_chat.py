import asyncio
import io
from datetime import timedelta

from PIL import Image
from selenium.webdriver import ActionChains, Keys

from memory.schema import MessageRow, ThoughtRow
from tests.household import is_plan, plan
from tests.standins.server import Response

HOSTILE = "<img src=x onerror=document.title='owned'> [go](javascript:alert(1))"
HEIGHT = "The Skerry lighthouse is 48 metres tall and was first lit in 1844."
VISITS = "Boat trips to the lighthouse leave Tiree on Saturdays from May to September."
TOTAL = "The total for the zarquonite roof is 1,240 pounds."
STORED = "return JSON.stringify([{...localStorage}, {...sessionStorage}])"
DROP = """const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File(["a".repeat(args[1])], args[0]));
document.querySelector("penny-chat").dispatchEvent(new DragEvent("drop", {dataTransfer}));"""


def send(page, *keys):
    page.type("Message", *keys, Keys.ENTER)


def typed(page):
    return page.find("textarea").get_property("value")


def publish_lighthouse(penny):
    Image.linear_gradient("L").resize((640, 320)).convert("RGB").save(picture := io.BytesIO(), "PNG")
    image = penny.site.add("/light.png", Response(picture.getvalue(), content_type="image/png"))
    head = f'<title>Visiting Skerry &lt;script&gt;</title><meta property="og:image" content="{image}">'
    url = penny.site.add("/skerry", f"<html><head>{head}</head><article><p>{HEIGHT}</p><p>{VISITS}</p></article>")
    penny.list_result(url, "Visiting Skerry")
    said = f"The Skerry lighthouse is **48 metres** tall [1]. It has 412 steps [1].\n\n{VISITS} [1]"
    penny.model.script = lambda body: plan("search", "Skerry lighthouse height boat trips") if is_plan(body) else said
    return url


def test_a_conversation_with_sources_quotes_files_approvals_and_forgetting(app, penny, tmp_path):
    app.find(".welcome", "test-model")
    app.find(".welcome", "Searches go to")
    app.check("chat-empty")
    app.type("Message", "/prof")
    app.find('[role="option"]', "/profile")
    app.find("textarea").send_keys(Keys.ENTER, "Ada, London", Keys.ENTER)
    app.find(".hers", "Ada")

    url = publish_lighthouse(penny)
    send(app, "How tall is the Skerry lighthouse?")
    assert app.find(".unconfirmed").text.startswith("It has 412 steps.")
    app.find(".picture img")
    app.check("chat")
    ActionChains(app.driver).move_to_element(app.find(".citation > button")).perform()
    assert app.find(".quotes a", HEIGHT).get_attribute("href").startswith(f"{url}#:~:text=The%20Skerry")
    app.click("Good answer", ".hers:last-child button")
    app.find('[aria-pressed="true"]', "Good answer")
    app.until(lambda: penny.call(penny.memory.messages.transcript(1, None))[0].reaction == "👍")

    (bill := tmp_path / "<b>bill.txt").write_text(TOTAL)
    penny.model.queue(f"{TOTAL} [1]")
    app.click("Reply", ".hers:last-child button")
    app.driver.find_element("css selector", '[type="file"]').send_keys(str(bill))
    app.type("Message", "One more thing.", Keys.SHIFT, Keys.ENTER).send_keys("What is the total?")
    asking = penny.call(ask_soon(penny, f"Open bank.example in your browser, with your logins? {HOSTILE}"))
    app.find(".approval", HOSTILE)
    app.check("chat-composing")
    app.click("Approve", "button:enabled")
    app.until(asking.done)
    assert asking.result() is True
    app.click("Send")
    app.find(".hers .sources", "<b>bill.txt")
    app.find(".mine .quoted", "48 metres tall")
    app.find(".mine .bubble", "thing.\nWhat")
    assert not app.all('a[href^="penny:"]')

    penny.model.queue(penny.model.endless("**Once** more. "))
    send(app, "hello")
    app.find(".working strong", "Once")
    app.find(".working", "not yet checked")
    app.click("Stop")
    app.find(".hers", "Cancelled.")

    app.type("Message", "/forget zarquonite")
    assert "zarq" not in app.run(STORED)
    app.click("Send")
    app.find(".hers", "to erase all of that")
    send(app, "/forget yes")
    app.find(".hers", "Erased, with all")
    app.until(lambda: "zarq" not in app.driver.page_source and "bill.txt" not in app.driver.page_source)
    assert "zarq" not in app.run(STORED)

    send(app, "/test")
    app.find(".testing")
    send(app, "/commands why")
    app.until(lambda: "/why" in app.all("article")[-1].text and "Test mode" in app.all("article")[-2].text)


async def ask_soon(penny, request):
    return asyncio.create_task(penny.services.approver.ask(request))


def test_the_history_scrolls_back_and_a_draft_outlasts_her_absence(app, penny):
    links = f"{HOSTILE} [your bank]({penny.site.url}/x) ![pixel]({penny.site.url}/pixel)"
    penny.add(
        *(
            MessageRow(
                channel="signal",
                role="assistant" if n % 2 else "user",
                origin="penny" if n % 2 else "owner",
                kind="chat",
                text=f"Number {n}. {links}",
                time=penny.clock.now() - timedelta(hours=100 - n),
            )
            for n in range(100)
        )
    )
    app.find(".hers .badge", "Signal")
    assert "your bank (127.0.0.1)" in app.find(".hers", "Number 99.").text and not app.all(".message", "Number 59.")
    app.until(lambda: app.run('document.querySelector(".scroller").scrollTop = -1e6') or app.all("p", "Number 0."))
    assert len(app.all("article")) == 100 and len(app.all(".day")) >= 5
    assert not app.all('.message img, a[href^="javascript"]') and not penny.site.requests

    box = app.type("Message", "/mute")
    app.run('args[0].dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing: true}))', box)
    port = penny.api.base_url.port
    penny.stop()
    app.find(".offline", "can’t be reached")
    box.send_keys(Keys.ENTER)
    app.find(".composer .error", "Not sent")
    penny.start(BROWSER_PORT=port)
    app.driver.refresh()
    app.find(".hers", "Number 99.")
    assert typed(app) == "/mute"
    app.click("Send")
    app.until(lambda: penny.history()[1]["text"] == "/mute")

    penny.add(ThoughtRow(origin="penny", title="Oolong <b>tea</b>", text="It is rolled.", time=penny.clock.now()))
    app.go("#chat/about/1")
    app.find(".composer .excerpt", "Oolong <b>tea</b>")
    app.run(DROP, "notes.txt", 20_000_001)
    app.find(".composer .error", "20 MB")
    app.run(DROP, "notes.txt", 10)
    app.find(".composer .chip", "notes.txt")
    app.run('args[0].value = "a".repeat(100001); args[0].dispatchEvent(new Event("input"))', app.find("textarea"))
    app.click("Send")
    app.find(".composer .error", "the limit is 100,000")
    assert len(typed(app)) == 100_001 and app.all(".composer .chip") and app.all(".composer .excerpt")


def test_the_open_tab_is_read_only_when_it_is_included(addon, penny):
    penny.say("/profile Ada, London")
    script = f"<script>document.querySelector('main').textContent = '{TOTAL}'</script>"
    url = penny.site.add("/bill", f"<title>Your &lt;b&gt;bill</title><main></main>{script}")
    with addon.browsing(url):
        addon.find("main", TOTAL)
    addon.find(".include", "Your <b>bill")
    send(addon, "hello")
    addon.find(".hers", "Hello.")
    assert "zarquonite" not in str(penny.model.chats)

    penny.model.script = lambda _: f"{TOTAL} [1]"
    fetched = len(penny.site.requests)
    addon.click("Include page", "input")
    send(addon, "What is the total?")
    assert addon.find(".sources a", "Your <b>bill").get_attribute("href").startswith(f"{url}#:~:text=")
    addon.find(".mine .chip", "Your <b>bill")
    assert not addon.find(".include input").is_selected()
    assert len(penny.site.requests) == fetched and not penny.searxng.requests

    selection = {"text": TOTAL, "title": "Roofers", "url": url}
    addon.run(
        "browser.storage.session.set({selection: {...args[0], windowId: (await browser.windows.getCurrent()).id}})",
        selection,
    )
    addon.find(".composer .excerpt", TOTAL)
    send(addon, "How much is it?")
    addon.find(".mine .chip", "Selection from Roofers")
    addon.find(".sources a", "Roofers")
