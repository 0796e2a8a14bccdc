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
