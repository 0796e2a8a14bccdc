import io
from datetime import timedelta

from PIL import Image, ImageOps
from selenium.webdriver import Keys

from memory.schema import FactRow, KnowledgeRow, ThoughtRow
from tests.penny.test_forgetting import holding

HOSTILE = "<img src=x onerror=alert(1)><script>alert(1)</script>"
STORIES = [
    ("tide pools", "Sea stars are returning to the Oregon coast"),
    ("sourdough", "A colder proof gives a loaf more flavour"),
    ("night trains", "A sleeper will link Brussels and Venice"),
    ("octopuses", "Octopus mothers brood beside warm springs"),
]
TEXT = "Counts along the shore have **risen for a third year** [1]. The young ones seem to resist the disease [1]."


def thought(penny, n, seed, title, text=TEXT, url="https://www.coast.example/news"):
    source = {"n": 1, "url": url, "title": title, "quotes": [title]}
    time, image = penny.clock.now() - timedelta(hours=9 * n), f"{penny.site.url}/{n}.jpg"
    return ThoughtRow(
        origin="penny", title=title, text=text, seed=seed, seed_kind="like", sources=[source], time=time, image=image
    )


def harmless(app):
    return not app.driver.execute_script(
        """return document.querySelector(':is(main, dialog) :is(script, img[src=x], a[href^="javascript"])')"""
    )


def test_a_thought_is_read_rated_found_and_talked_about(addon, penny):
    addon.go("thoughts")
    addon.find(".state", "Nothing new")
    for n, colours in {0: ("#0b3a53", "#9fe0d0"), 2: ("#2b1b4a", "#f4b26b")}.items():
        art = ImageOps.colorize(Image.effect_mandelbrot((600, 320), (-1.2, 0.05, -0.5, 0.42), 90), *colours)
        art.save(saved := io.BytesIO(), "JPEG")
        penny.call(penny.memory.images.keep(f"{penny.site.url}/{n}.jpg", saved.getvalue(), art.width))
    hostile = thought(penny, 30, HOSTILE, HOSTILE, f"{HOSTILE} [x](javascript:alert(1)) [1]", "javascript:alert(1)")
    penny.add(*(thought(penny, n, *STORIES[n % 4]) for n in range(26)), hostile)
    addon.until(lambda: len(addon.all(".thought img")) == 2)
    assert len(addon.all(".thought")) == 24

    addon.click("More like this")
    addon.gone(".thought:first-child .new")
    assert penny.call(penny.memory.thoughts.get(1)).valence == "like"
    assert addon.driver.switch_to.active_element.get_attribute("aria-pressed") == "true"
    addon.check("feed")

    addon.click("Show more")
    addon.click("<script>")
    addon.find("dialog .prose", HOSTILE)
    assert harmless(addon) and len(addon.all(".thought")) == 27
    addon.click("Close")
    addon.find(".rail .badge", "25")
    addon.click("Mark all read")
    addon.find(".state", "Nothing new")
    addon.type("Search", "oregon")
    addon.until(lambda: len(addon.all(".thought")) == 7)
    addon.click("Sea stars")
    addon.find("dialog img")
    addon.check("thought")
    addon.click("Talk about this")
    addon.until(penny.unprompted)
    assert not penny.sent_out

    addon.go("thoughts/3")
    addon.find("dialog", "Venice")
    penny.say("/forget Venice --yes")
    addon.until(lambda: "Venice" not in addon.driver.page_source)


def test_a_memory_is_added_corrected_closed_and_forgotten(app, penny, home):
    for said in ("/like tide pools", "/dislike golf", "/remember my NAS is a Synology #home", f"/like {HOSTILE}"):
        penny.say(said)
    now = penny.clock.now()
    penny.add(
        FactRow(kind="thread", origin="penny", subject="flat", text=HOSTILE, quote=HOSTILE, reason=HOSTILE, time=now),
        KnowledgeRow(origin="web", url="javascript:alert(1)", title=HOSTILE, summary=HOSTILE, time=now),
    )
    app.go("memory")
    app.click("Add a like")
    app.type("Topic", "night trains", Keys.ENTER)
    app.find(".entry", "night trains")
    app.find(".entry q", HOSTILE)
    assert harmless(app)
    app.check("memory")

    app.click("Knowledge")
    app.find(".entry", "javascript:")
    assert harmless(app)
    app.click("Threads")
    app.click("Close thread")
    app.find(".state", "Nothing here")

    app.click("Facts")
    app.click("Correct")
    app.type("What holds now", "my NAS is a QNAP")
    app.click("Save")
    app.find(".entry", "QNAP")
    app.click("Show what no longer holds", "label")
    app.click("Forget", ".ended button")
    app.find(".loss", "/remember my NAS is a Synology")
    app.check("forgetting")
    app.click("Forget for good")
    app.gone("dialog, .ended")
    assert not holding(home, "my nas is a synology") and app.all(".entry", "QNAP")
