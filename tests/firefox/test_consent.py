from selenium.webdriver import Keys

from tests.penny.test_connected_apps import App


def test_the_owner_pairs_denies_then_allows_part_and_revokes(firefox, penny):
    app = App(penny, penny.site.article("/back", "Back in the app", "Done."))
    penny.call(app.register(client_name="<b>Editor</b>"))
    firefox.driver.get(app.address())
    firefox.type("Code", penny.code(), Keys.ENTER)
    firefox.find("penny-consent h1", "<b>Editor</b>")
    firefox.find("pre", app.callback)
    firefox.check("consent")
    firefox.click("Deny")
    firefox.until(lambda: "error=access_denied" in firefox.driver.current_url)

    firefox.driver.get(app.address())
    firefox.click("Save notes", "label")
    firefox.click("Allow")
    code = firefox.until(lambda: firefox.driver.current_url.partition("?code=")[2].partition("&")[0])
    tokens = penny.call(app.exchange(code))
    assert tokens["scope"] == "profile:read notes:read"

    firefox.driver.get(f"{penny.address}/#connect=0")
    firefox.find(".state", "has expired")
    firefox.click("Open Penny’s settings")
    firefox.find("penny-apps li", "Never used")
    assert penny.call(app.gets_in(tokens))
    firefox.find("penny-apps li", "Last used")
    firefox.click("Revoke <b>Editor</b>")
    firefox.click("Revoke", "dialog button")
    firefox.find("penny-apps", "None yet")
    assert not penny.call(app.gets_in(tokens))
