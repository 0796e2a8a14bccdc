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


def test_a_schedule_is_set_changed_and_dropped(app, penny):
    app.go("schedules")
    app.find(".state", "Nothing scheduled")
    app.click("New")
    app.type("What", "The weather forecast for the coast")
    app.type("When", "whenever", Keys.ENTER)
    app.find("dialog .error", "couldn't make out the timing")
    app.type("When", "weekdays at 7.30am")
    app.find(".understood", "Every weekday at 07:30")
    app.click("Save")
    app.find(".schedule", "tomorrow, Thursday 6 August 2026 at 07:30")

    app.click("Edit task 1")
    app.type("When", "Mondays at noon")
    app.find(".understood", "10 August")
    app.check("schedule-form")
    app.click("Save")
    app.find(".schedule", "Every Monday at 12:00")
    penny.call(penny.memory.database.run(lambda session: session.execute(update(ScheduleRow).values(failing=True))))
    for task in ("Move the car", HOSTILE):
        penny.call(penny.api.post("/api/schedules", json={"task": task, "timing": "in 2 hours", "kind": "reminder"}))
    assert stayed_text(app, ".schedule") and app.find(".schedule .badge", "Failing")
    assert focused(app).get_attribute("aria-label") == "Edit task 1"
    app.check("schedules")

    app.click("Delete reminder 2")
    app.click("Delete", "dialog button")
    app.gone(".schedule", "Move the car")
    assert "Move the car" not in penny.say("/schedules")


def test_the_profile_a_parameter_and_the_devices_are_changed(app, penny):
    app.go("settings")
    app.type("Name", "Ada")
    app.type("Place", "Lisbon", Keys.ENTER)
    app.find(".toasts", "Profile saved")
    assert penny.call(penny.memory.profile.get()).zone == "Europe/Lisbon"

    app.type("Search parameters", "search")
    app.gone("summary", "Notify")
    app.type("Chat max queries", "5", Keys.ENTER)
    app.find(".parameter .badge", "Set by you")
    field = app.type("Pages per query", "11", Keys.ENTER)
    app.find(".parameter .error", "less than or equal to 10")
    penny.say("/config SLOW_PAGE_SECONDS 9")
    app.until(lambda: app.find("#SLOW_PAGE_SECONDS").get_property("value") == "9")
    assert field == focused(app) and field.get_property("value") == "11"
    assert (penny.services.parameters.chat_max_queries, penny.services.parameters.pages_per_query) == (5, 3)
    app.check("parameters")
    app.click("Reset Chat max queries")
    app.until(lambda: app.find("#CHAT_MAX_QUERIES").get_property("value") == "3")
    app.type("Search parameters", "x", Keys.BACKSPACE)

    app.click("Pair another")
    code = app.find(".pairing-code").text
    assert app.find("dialog input").get_property("value") == f"{penny.address}/#pair={code}"
    penny.call(penny.api.post("/api/pair", json={"code": code, "name": HOSTILE[:60]}))
    app.gone("dialog")
    app.click("Rename <img")
    app.type("Device name", "Phone", Keys.ENTER)
    app.find("penny-devices li", "Phone")
    app.check("settings")
    app.click("Revoke Phone")
    app.click("Revoke", "dialog button")
    app.gone("penny-devices li", "Phone")
    app.click("Sign out")
    app.click("Sign out", "dialog button")
    app.find("penny-pairing")
    assert not penny.call(penny.memory.devices.all())


def test_a_run_is_opened_from_the_log_and_from_the_ledger(app, penny):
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
    app.go("log")
    app.find(".runs")
    run_id = penny.ask("How tall is the Skerry lighthouse?")["run_id"]
    penny.call(penny.memory.runs.add_steps(run_id, [], [Step("plan", 0.8), Step("answer", 1.2, finished=False)]))
    penny.say(f"/remember {HOSTILE}")
    assert stayed_text(app, ".runs li")
    app.check("log")
    app.click("Older")
    app.until(lambda: len(app.all(".runs li")) == 12)
    app.click("Chat", ".choices button")
    app.click("How tall")
    app.find(".steps li", "stopped at 1.2 s")
    app.find("li", "Skerry lighthouse height")
    app.click("answer", "summary")
    assert stayed_text(app, "pre")
    app.check("run")
    app.click("Prompt log", ".back")
    app.until(lambda: len(app.all(".runs li")) == 1)

    app.go("privacy")
    app.find(".totals", "60 to 13 hosts")
    app.click(hosts[0], "summary")
    assert stayed_text(app, ".entries li")
    app.check("privacy")
    app.find(".bars [tabindex='0']").send_keys(Keys.LEFT)
    focused(app).send_keys(Keys.ENTER)
    app.find(".totals", "14 to ")
    assert focused(app).get_attribute("aria-pressed") == "true"
    app.click("30 days")
    app.click(penny.searxng.host, "summary")
    app.click("See the run")
    app.click("answer", "summary")
    app.find("pre", "48 metres")
    penny.say("/remember I own a zarquon")
    penny.say("/forget zarquon")
    penny.say("/forget yes")
    app.find("details", "Its words were erased")
