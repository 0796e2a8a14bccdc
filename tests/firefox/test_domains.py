"""The Sites section of the Settings page."""

from selenium.webdriver import Keys


def test_sites_are_added_changed_and_removed_and_stay_in_step_with_the_chat(app, penny):
    def rules():
        return {rule.domain: rule.permission for rule in penny.call(penny.memory.domains.all())}

    app.go("settings")
    app.find("penny-domains", "No site is allowed or blocked yet.")
    for typed, why in {"<img src=x onerror=alert(1)>": "no domain", "co.uk": "many owners"}.items():
        field = app.type("Site to allow", typed, Keys.ENTER)
        app.find("penny-domains .error", why)

    penny.say("/domains block a-rather-long-name-for-one-shop.customers.example.org")
    app.find("penny-domains li", "customers.example.org")
    assert field.get_attribute("value") == "co.uk"
    app.type("Site to allow", "https://News.bbc.co.uk/world", Keys.ENTER)
    app.find("penny-domains li", "news.bbc.co.uk")
    app.type("Site to allow", "bank.example")
    app.click("Block", "penny-domains form button")
    app.find("penny-domains li", "bank.example")
    app.driver.execute_script(
        'for (const each of document.querySelectorAll("penny-settings .page > :not(penny-domains)")) each.remove()'
    )
    app.check("domains")

    app.click("Block", '[data-key="news.bbc.co.uk"] button')
    app.until(lambda: rules()["news.bbc.co.uk"] == "blocked")
    app.click("Remove bank.example")
    app.gone("penny-domains li", "bank.example")
    assert list(rules().values()) == ["blocked", "blocked"]
