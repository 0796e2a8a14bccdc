"""A whole Penny, with a script at her socket in the add-on's place."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

from tests.household import is_plan, plan
from tests.standins.server import Response

ORDERS = "<title>Orders</title><p>Your Zarquon kettle arrives on Friday.</p><p>The courier is Hermod Express.</p>"
ANSWER = "Your Zarquon kettle arrives on Friday [1]."


class AddOn:
    def __init__(self, socket):
        self.socket, self.visits, self.prompts, self.approve = socket, [], [], True

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def serve(self):
        async for text in self.socket:
            frame = json.loads(text)
            if frame["type"] == "visit":
                self.visits.append(frame["url"])
                await self.send("visited", id=frame["id"], url=frame["url"], title="Orders", html=ORDERS)
            elif frame["type"] == "approval":
                self.prompts.append(frame["text"])
                await self.send("decision", id=frame["id"], approve=self.approve)


@asynccontextmanager
async def connected(penny):
    address = str(penny.api.base_url.copy_with(scheme="ws", path="/ws"))
    async with connect(address, additional_headers={"Authorization": penny.api.headers["Authorization"]}) as socket:
        addon = AddOn(socket)
        await addon.send("tool_use", enabled=True)
        await addon.send("heartbeat")
        while json.loads(await socket.recv())["type"] != "heartbeat":
            pass
        serving = asyncio.create_task(addon.serve())
        yield addon
        serving.cancel()


async def with_walls(world, *names):
    """For each name, a site whose page wants a login."""
    hosts = [f"{name}.localhost:{urlsplit(world.site.url).port}" for name in names]
    world.site.add("/orders", Response("Who are you?", 401))
    world.model.script = lambda body: plan("chat") if is_plan(body) else ANSWER
    await world.start(FETCH_ALLOW_HOSTS=",".join([world.site.host, *hosts]))
    return [f"http://{host}/orders" for host in hosts]


async def test_a_page_behind_a_login_is_read_after_a_yes_and_goes_no_further(world):
    shop, bank = await with_walls(world, "shop", "bank")
    try:
        assert "No browser is connected" in await world.say(f"/browse {shop}")
        assert "address first" in await world.say("/browse")
        async with connected(world) as addon:
            assert "FETCH_ALLOW_HOSTS" in await world.say("Read http://nas.localhost/ in my browser")
            assert "404" in await world.say(f"Summarise {world.site.url}/missing")
            assert not addon.prompts

            reply = await world.ask(f"When does my kettle arrive? {shop}")
            assert reply["text"].startswith(ANSWER) and reply["sources"][0]["url"] == shop
            assert "remembered for all of shop.localhost" in addon.prompts[0]

            fetched = len(world.sent_out)
            assert (await world.ask("and who is the courier?"))["sources"][0]["url"] == shop
            assert (await world.ask(f"/browse {shop} When does it arrive?"))["sources"]
            assert len(world.sent_out) == fetched and addon.visits == [shop, shop]

            await world.say("Who painted the Night Watch?")
            plans = [json.dumps(body) for body in world.model.chats if is_plan(body)]
            assert "Night Watch" in plans[-1] and not any("Zarquon" in each for each in plans)
            assert not await world.memory.knowledge.visits()

            addon.approve = False
            assert "You blocked bank.localhost" in await world.say(f"/browse {bank}")
            assert len(addon.prompts) == 2 and bank not in addon.visits
        assert "visits in your browser (2)" in await world.say("/privacy")

        listed = await world.say("/domains")
        assert listed.index("shop.localhost") < listed.index("Blocked") < listed.index("bank.localhost")
        assert "many owners" in await world.say("/domains allow co.uk")
        assert "blocked as part of bank.localhost" in await world.say("/domains remove my.bank.localhost")
        assert (await world.api.put("/api/domains", json={"domain": bank, "permission": "allowed"})).is_success
        assert [(await world.api.delete("/api/domains/shop.localhost")).status_code for _ in range(2)] == [204, 404]
        [rule] = (await world.api.get("/api/domains")).json()["domains"]
        assert (rule["domain"], rule["permission"]) == ("bank.localhost", "allowed")
    finally:
        await world.stop()


async def test_she_asks_about_one_search_result_at_most_and_never_in_the_background(world):
    first, second = await with_walls(world, "shop", "news")
    try:
        for url in (first, second):
            world.list_result(url, "Kettles")
        world.publish("Kettles", "The Zarquon kettle arrives on Friday.")
        async with connected(world) as addon:
            await world.say("/search Zarquon kettle")
            world.searxng.results.pop()
            await world.say(f"/schedule every hour summarise {second}")
            await world.wait(hours=1)
            assert "summarise" in await world.say("/schedule") and not addon.prompts and not addon.visits

            assert (await world.ask("/search Zarquon kettle"))["sources"][0]["url"] == first
            assert len(addon.prompts) == 1 and addon.visits == [first]

            world.list_result(f"{first}?page=2", "More kettles")
            world.model.queue({"subject": "", "queries": ["Zarquon kettle"]})
            assert "could read no new page" in await world.say("/think Zarquon kettle")
            assert addon.visits == [first], "a thought never rests on what the browser read"

            await world.say("/domains allow news.localhost")
            await world.wait(hours=1)
            assert len(addon.prompts) == 1 and addon.visits == [first, second]
    finally:
        await world.stop()
