"""The schedules, the settings, the prompt log and the ledger, as their owner uses them."""

from datetime import timedelta

from selenium.webdriver import Keys
from sqlalchemy import update

from memory.runs import Step
from memory.schema import LedgerRow, RunRow, ScheduleRow
from tests.household import plan

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script> [a](javascript:alert(1))'


def stayed_text(app, css):
    return app.find(css, HOSTILE) and not app.driver.find_elements(
        "css selector", 'main :is(img, script, [href^="java"])'
    )


def focused(app):
    return app.driver.switch_to.active_element


def test_a_schedule_is_set_changed_and_dropped(addon, penny):
    addon.go("schedules")
    addon.find(".state", "Nothing scheduled")
    addon.click("New")
    addon.type("What", "The weather forecast for the coast")
    addon.type("When", "whenever", Keys.ENTER)
    addon.find("dialog .error", "couldn't make out the timing")
    addon.type("When", "weekdays at 7.30am")
    addon.find(".understood", "Every weekday at 07:30")
    addon.click("Save")
    addon.find(".schedule", "tomorrow, Thursday 6 August 2026 at 07:30")

    addon.click("Edit task 1")
    addon.type("When", "Mondays at noon")
    addon.find(".understood", "10 August")
    addon.check("schedule-form")
    addon.click("Save")
    addon.find(".schedule", "Every Monday at 12:00")
    penny.call(penny.memory.database.run(lambda session: session.execute(update(ScheduleRow).values(failing=True))))
    for task in ("Move the car", HOSTILE):
        penny.call(penny.api.post("/api/schedules", json={"task": task, "timing": "in 2 hours", "kind": "reminder"}))
    assert stayed_text(addon, ".schedule") and addon.find(".schedule .badge", "Failing")
    assert focused(addon).get_attribute("aria-label") == "Edit task 1"
    addon.check("schedules")

    addon.click("Delete reminder 2")
    addon.click("Delete", "dialog button")
    addon.gone(".schedule", "Move the car")
    assert "Move the car" not in penny.say("/schedules")


def test_the_profile_a_parameter_and_the_devices_are_changed(addon, penny):
    addon.go("settings")
    addon.type("Name", "Ada")
    addon.type("Place", "Lisbon", Keys.ENTER)
    addon.find(".toasts", "Profile saved")
    assert penny.call(penny.memory.profile.get()).zone == "Europe/Lisbon"

    addon.type("Search parameters", "search")
    addon.gone("summary", "Notify")
    addon.type("Chat max queries", "5", Keys.ENTER)
    addon.find(".parameter .badge", "Set by you")
    field = addon.type("Pages per query", "11", Keys.ENTER)
    addon.find(".parameter .error", "less than or equal to 10")
    penny.say("/config SLOW_PAGE_SECONDS 9")
    addon.until(lambda: addon.find("#SLOW_PAGE_SECONDS").get_property("value") == "9")
    assert field == focused(addon) and field.get_property("value") == "11"
    assert (penny.services.parameters.chat_max_queries, penny.services.parameters.pages_per_query) == (5, 3)
    addon.check("parameters")
    addon.click("Reset Chat max queries")
    addon.until(lambda: addon.find("#CHAT_MAX_QUERIES").get_property("value") == "3")
    addon.type("Search parameters", "x", Keys.BACKSPACE)

    addon.click("Pair another")
    code = addon.find(".pairing-code").text
    assert addon.find("dialog input").get_property("value") == f"{penny.address}/#pair={code}"
    penny.call(penny.api.post("/api/pair", json={"code": code, "name": HOSTILE[:60]}))
    addon.gone("dialog")
    addon.click("Rename <img")
    addon.type("Device name", "Phone", Keys.ENTER)
    addon.find("penny-devices li", "Phone")
    addon.check("settings")
    addon.click("Revoke Phone")
    addon.click("Revoke", "dialog button")
    addon.gone("penny-devices li", "Phone")
    addon.click("Sign out")
    addon.click("Sign out", "dialog button")
    addon.find("penny-pairing")
    assert not penny.call(penny.memory.devices.all())


def test_a_run_is_opened_from_the_log_and_from_the_ledger(addon, penny):
    now, hosts = penny.clock.now(), ["en.wikipedia.example", *(f"site-{n}.example" for n in range(12))]
    penny.add(
        *(
            RunRow(id=f"r{n}", graph=graph, started=now - timedelta(hours=n + 1), finished=now, outcome=outcome)
            for n, (graph, outcome) in enumerate([("history", "done"), ("thinking", "failed")] * 20)
        ),
        *(
            LedgerRow(
                time=now - timedelta(hours=n * n / 30), host=hosts[n % 13 * (n % 2)], purpose="page", sent=HOSTILE
            )
            for n in range(60)
        ),
    )
    penny.publish(HOSTILE, "The Skerry lighthouse is 48 metres tall.")
    penny.model.queue(plan("search", "Skerry lighthouse height"), f"<think>{HOSTILE}</think>It is 48 metres tall [1].")
    addon.go("log")
    addon.find(".runs")
    run_id = penny.ask("How tall is the Skerry lighthouse?")["run_id"]
    penny.call(penny.memory.runs.add_steps(run_id, [], [Step("plan", 0.8), Step("answer", 1.2, finished=False)]))
    penny.say(f"/remember {HOSTILE}")
    assert stayed_text(addon, ".runs li")
    addon.check("log")
    addon.click("Older")
    addon.until(lambda: len(addon.all(".runs li")) == 12)
    addon.click("Chat", ".choices button")
    addon.click("How tall")
    addon.find(".steps li", "stopped at 1.2 s")
    addon.find("li", "Skerry lighthouse height")
    addon.click("answer", "summary")
    assert stayed_text(addon, "pre")
    addon.check("run")
    addon.click("Prompt log", ".back")
    addon.until(lambda: len(addon.all(".runs li")) == 1)

    addon.go("privacy")
    addon.find(".totals", "60 to 13 hosts")
    addon.click(hosts[0], "summary")
    assert stayed_text(addon, ".entries li")
    addon.check("privacy")
    addon.find(".bars [tabindex='0']").send_keys(Keys.LEFT)
    focused(addon).send_keys(Keys.ENTER)
    addon.find(".totals", "14 to ")
    assert focused(addon).get_attribute("aria-pressed") == "true"
    addon.click("30 days")
    addon.click(penny.searxng.host, "summary")
    addon.click("See the run")
    addon.click("answer", "summary")
    addon.find("pre", "48 metres")
    penny.say("/remember I own a zarquon")
    penny.say("/forget zarquon")
    penny.say("/forget yes")
    addon.find("details", "Its words were erased")
