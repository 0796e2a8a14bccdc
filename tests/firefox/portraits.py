"""Takes the README's pictures. `make screenshots` runs it; the stories and the artwork are made up here."""

import io
import math
from datetime import UTC, datetime, timedelta

from PIL import Image, ImageDraw, ImageOps
from selenium.webdriver import ActionChains, Keys

from memory.profile import Profile
from memory.schema import ThoughtRow
from tests.firefox.driving import ROOT
from tests.household import is_plan, plan
from tests.standins.server import Response

HEIGHT = "The Skerry lighthouse is 41 metres tall and was first lit in 1874."
SUNDAYS = "On Sundays the lighthouse museum opens at 11:00, and the last boat back leaves at 16:30."
ANSWER = "It's **41 metres** tall [1].\n\nOn Sundays the museum opens at 11:00 [2]. The tower has 212 steps [1]."
DUSK, SEA, NIGHT = ("#f6c99a", "#7a3b4e"), ("#cfeee6", "#0d4a5e"), ("#8d86c9", "#1d1b3a")
THOUGHTS = [
    ("tide pools", "Sea stars are back on the north shore", "Counts have risen for a third year running.", SEA),
    (
        "sourdough",
        "A colder proof gives more flavour",
        "A night in the fridge slows the yeast, but not the souring.",
        None,
    ),
    ("night trains", "A new sleeper crosses the Alps", "It runs three nights a week, and takes bicycles.", NIGHT),
    ("ferns", "The fern that survives a drought", "It curls up dry for months, and opens within a day of rain.", None),
    ("hill walking", "The old ridge path has reopened", "Volunteers relaid four kilometres of it by hand.", DUSK),
    ("octopuses", "Octopuses nest beside warm springs", "The warmth shortens the wait for their eggs to hatch.", None),
]


def landscape(colours, lighthouse=False):
    shades = Image.linear_gradient("L").resize((2400, 1200)).point(lambda shade: 70 - shade // 3)
    draw = ImageDraw.Draw(shades)
    draw.ellipse((1560, 260, 1840, 540), fill=0)
    for row in range(4):
        ridge = [(x, 680 + 130 * row + 55 * math.sin(x / (330 - 50 * row) + 2 * row)) for x in range(0, 2401, 20)]
        draw.polygon([*ridge, (2400, 1200), (0, 1200)], fill=105 + 50 * row)
    if lighthouse:
        draw.polygon([(640, 1100), (680, 400), (660, 400), (720, 250), (780, 400), (760, 400), (800, 1100)], fill=255)
        draw.rectangle((700, 340, 740, 385), fill=0)
    ImageOps.colorize(shades.resize((800, 400)), *colours).save(saved := io.BytesIO(), "JPEG", quality=90)
    return saved.getvalue()


def shoot(app, name):
    picture = Image.open(io.BytesIO(app.driver.get_screenshot_as_png())).convert("RGB")
    picture.save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def test_take_them(firefox, penny):
    penny.clock.time = datetime.now(UTC)
    port = penny.site.host.partition(":")[2]
    hosts = [f"{name}.localhost:{port}" for name in ("skerry", "museum")]
    penny.start(FETCH_ALLOW_HOSTS=",".join(hosts))
    penny.site.add("/light.jpg", Response(landscape(DUSK, lighthouse=True), content_type="image/jpeg"))
    for host, title, text in zip(hosts, ("The Skerry lighthouse", "Opening times"), (HEIGHT, SUNDAYS), strict=True):
        head = f'<title>{title}</title><meta property="og:image" content="/light.jpg">'
        penny.site.add(f"/{len(title)}", f"<html><head>{head}</head><article><p>{text}</p></article>")
        penny.list_result(f"http://{host}/{len(title)}", title)
    penny.model.script = lambda body: plan("search", "Skerry lighthouse tall Sundays") if is_plan(body) else ANSWER
    for n, (seed, title, text, colours) in enumerate(THOUGHTS):
        source = {"n": 1, "url": f"https://{seed.split()[-1]}.example/{n}", "title": title, "quotes": [text]}
        image, time = f"{source['url']}.jpg", penny.clock.now() - timedelta(hours=5 * n)
        row = {"title": title, "text": f"{text} [1]", "seed": seed, "sources": [source], "image": image, "time": time}
        penny.add(ThoughtRow(origin="penny", seed_kind="like", **row))
        if colours:
            penny.call(penny.memory.images.keep(image, landscape(colours), 800))
    penny.call(penny.memory.profile.save(Profile("Ada", "London", "UTC")))

    firefox.sign_in(penny)
    firefox.driver.browsing_context.set_viewport(firefox.driver.current_window_handle, {"width": 1200, "height": 620})
    firefox.type("Message", "How tall is the Skerry lighthouse, and is it open on Sundays?", Keys.ENTER)
    firefox.find(".picture img")
    ActionChains(firefox.driver).move_to_element(firefox.find(".citation > button", "1")).perform()
    firefox.find(".quotes a", "41 metres")
    shoot(firefox, "chat")

    firefox.resize("desktop")
    firefox.theme("dark")
    firefox.go("thoughts")
    firefox.until(lambda: len(firefox.all(".thought img")) == 3)
    shoot(firefox, "feed")
