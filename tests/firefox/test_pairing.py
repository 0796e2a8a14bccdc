from selenium.webdriver import Keys


def test_a_code_pairs_a_browser_until_it_is_revoked(firefox, penny):
    firefox.driver.get(penny.address)
    firefox.type("Code", "AAAA-AAAA", Keys.ENTER)
    firefox.find(".error", "wrong, used or expired")
    firefox.check("pairing")

    firefox.type("Name of this device", "<b>Laptop</b>")
    firefox.type("Code", penny.code().lower(), Keys.ENTER)
    firefox.find("penny-shell")
    firefox.sign_in(penny)

    [device] = penny.call(penny.memory.devices.all())
    assert device.name == "<b>Laptop</b>" and "pair=" not in firefox.driver.current_url
    firefox.check("shell")
    penny.call(penny.api.delete(f"/api/devices/{device.id}"))
    firefox.find("penny-pairing")


def test_the_add_on_says_why_it_is_cut_off_recovers_and_keeps_nothing_once_signed_out(addon, penny):
    port = penny.api.base_url.port
    addon.type("Message", "Half a thought")
    penny.stop()
    addon.go("settings")
    addon.find("penny-parameters .state", "didn’t load")
    penny.start(BROWSER_PORT=port, BROWSER_ENABLED="false")
    addon.find(".offline", "BROWSER_ENABLED")
    penny.start(BROWSER_PORT=port)
    addon.gone(".state")
    addon.find("button", "Save profile")

    penny.call(penny.api.delete("/api/devices/1"))
    addon.find("penny-pairing", "signed out")
    assert addon.run("return localStorage.length") == 0
