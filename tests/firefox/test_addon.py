import asyncio

from selenium.webdriver import ActionChains

from memory.schema import ThoughtRow

ORDER = """<title>Order</title><meta name="csrf-token" content="secret"><meta property="og:title" content="Kettle">
<script type="application/ld+json">{"datePublished": "2026-08-01"}</script><style>/* secret */</style>
<p id="due" data-card="secret">The kettle &lt;b&gt; arrives on Friday.</p><p hidden>secret</p>
<div id="host">slotted</div><div contenteditable>secret</div>
<form><input value="secret"><input type="hidden" value="secret"><input type="password" value="secret">
<textarea>secret</textarea><select><option>secret</select></form>
<script>host.attachShadow({mode: "open"}).innerHTML = "<h2>Shadow, <slot></slot></h2><input value=secret>"</script>"""
SIDEBAR = 'return browser.extension.getViews({type: "sidebar"})[0]?.document.body?.textContent ?? ""'
BADGE = "return browser.action.getBadgeText({})"


def press_button(addon):
    addon.chrome('document.querySelector("#penny_penny-companion-BAP").click()')


def test_the_open_tab_is_sent_without_form_values_and_a_selection_opens_the_chat(addon, penny):
    url = penny.site.add("/order", ORDER)
    with addon.browsing(url):
        order = addon.driver.current_window_handle
    page = addon.run(
        """const {readTab, watchTab} = await import("/addon/page.js");
        return readTab((await new Promise((found) => watchTab(found, AbortSignal.timeout(9000)))).id)"""
    )
    assert (page["url"], page["title"]) == (url, "Order") and "secret" not in page["html"]
    for kept in ("kettle &lt;b>", "Shadow, <slot>slotted", "datePublished", "og:title", '<input type="password">'):
        assert kept in page["html"]

    press_button(addon)
    addon.until(lambda: "Thoughts" in addon.run(SIDEBAR))
    addon.run('browser.extension.getViews({type: "sidebar"})[0].location.hash = "settings"')
    addon.driver.switch_to.window(order)
    addon.run("getSelection().selectAllChildren(document.querySelector('#due'))")
    ActionChains(addon.driver).move_to_element_with_offset(
        (due := addon.find("#due")), 20 - due.size["width"] // 2, 0
    ).context_click().perform()
    addon.until(
        lambda: addon.chrome(
            """const item = document.querySelector('menuitem[label="Ask Penny about this"]');
            if (item?.parentNode.state === "open") return item.parentNode.activateItem(item), true"""
        )
    )
    addon.driver.switch_to.window(addon.own_tab)
    addon.until(lambda: "The kettle <b> arrives on Friday." in addon.run(SIDEBAR))
    press_button(addon)
    addon.until(lambda: not addon.run(SIDEBAR))


def test_the_button_shows_what_waits_and_signing_out_turns_everything_off(addon, penny):
    async def ask():
        return asyncio.create_task(penny.services.approver.ask("May I?"))

    penny.add(*(ThoughtRow(origin="penny", title=title, text="Text", time=penny.clock.now()) for title in "AB"))
    addon.until(lambda: addon.run(BADGE) == "2")
    penny.call(ask())
    addon.until(lambda: addon.run(BADGE) == "?")
    addon.click("Deny")
    addon.until(lambda: addon.run(BADGE) == "2")

    addon.go("settings")
    addon.find("#tool-use").click()
    addon.until(lambda: penny.penny.tabs.available)
    addon.check("switches")
    addon.run('await browser.permissions.remove({origins: ["https://*/*"]})')
    addon.until(lambda: not penny.penny.tabs.available and not addon.find("#tool-use").is_selected())
    addon.find("#tool-use").click()
    addon.until(lambda: addon.chrome('return PopupNotifications.panel.state === "open"'))
    allow = 'if (PopupNotifications.panel.state === "open") PopupNotifications.panel.firstElementChild.button.click()'
    addon.until(lambda: addon.chrome(allow) or penny.penny.tabs.available)

    [device] = penny.call(penny.memory.devices.all())
    penny.call(penny.api.delete(f"/api/devices/{device.id}"))
    addon.find("penny-pairing")
    left = 'return [await browser.alarms.getAll(), await browser.storage.local.get("toolUse")]'
    addon.until(lambda: addon.run(left) == [[], {"toolUse": False}] and not addon.run(BADGE))
