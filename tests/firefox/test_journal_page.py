"""The journal's page, as its owner uses it."""

from datetime import date, timedelta

from selenium.webdriver import Keys

from tests.firefox.test_oversight import HOSTILE, focused, stayed_text


def test_a_day_is_written_and_the_month_is_charted(app, penny):
    app.go("journal")
    app.find(".state", "No entries yet")
    app.click("Add to today")
    app.click("Save")
    app.find("dialog .error", "Give a score")
    app.find('[name="mood_score"][value="4"]').click()
    app.type("What went well", "Fixed the gate", Keys.ENTER, "Swam before work")
    app.type("Notes", HOSTILE)
    app.check("journal-form")
    app.click("Save")
    today = app.find(".day", "Mood 4 of 5")
    assert "Swam before work" in today.text
    assert "Energy" not in today.text
    assert stayed_text(app, ".day")

    for ago, mood, energy in ((1, 4, 4), (2, 5, 3), (3, 3, 4), (9, 3, 2), (10, 2, 3), (20, 2, 1)):
        entry = f"mood {mood}, energy {energy}, blocked by the boiler. A long day."
        penny.do("journal", action="write", date=str(date(2026, 8, 5) - timedelta(days=ago)), entry=entry)
    app.find(".card", "the boiler (6 days)")
    app.find(".averages", "3.3 on average, rising")
    drawn = [len(app.driver.find_elements("css selector", f".trend .mood {part}")) for part in ("circle", "line")]
    assert drawn == [7, 4]

    app.find('.trend [tabindex="0"]').send_keys(Keys.ARROW_LEFT)
    assert focused(app).accessible_name.endswith("Mood 4 of 5, Energy 4 of 5")
    focused(app).send_keys(Keys.HOME)
    app.find("figcaption", "no scores")
    app.check("journal")

    penny.stop()
    app.go("chat")
    app.gone("penny-journal")
    app.go("journal")
    app.find("penny-journal .state", "That didn’t load")
