"""A Penny's services, a past to learn from, and a model that reads it as a test tells it to."""

import re
from uuid import uuid4

from sqlalchemy import select

from core.evidence import Page
from graphs import history
from memory.schema import MessageRow, PageRow, RunRow
from tests.household import task_of


def note(quote, kind="fact", subject="", reason="", ends=None):
    """`ends` is a word from the known note that this one ends."""
    return {"quote": quote, "kind": kind, "subject": subject, "reason": reason, "ends": ends}


def schema_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name")


def message_in(body):
    found = re.search(r"<message>\n(.*)\n</message>", task_of(body), re.DOTALL)
    return found[1].replace("\n", " ") if found else ""


class Learning:
    def __init__(self, services, server, clock):
        self.services, self.memory, self.model, self.clock = services, services.memory, server, clock
        self.readings = {}
        self.summary = "Nothing of note."
        server.script = self.reply

    def reply(self, body):
        notes, feelings = self.readings.get(message_in(body), ([], {}))
        match schema_of(body):
            case "Probe":
                return {"ready": "yes"}
            case "Topics":
                return {"topics": list(feelings)}
            case "Verdicts":
                asked = re.findall(r"^(\d+)\. (.+)$", task_of(body), re.MULTILINE)
                return {"verdicts": [{"number": int(n), "feeling": feelings[topic]} for n, topic in asked]}
            case "Notes":
                known = re.findall(r"^(\d+)\. (\(.+)$", task_of(body), re.MULTILINE)
                ended = [next((int(n) for n, line in known if (one["ends"] or "\0") in line), 0) for one in notes]
                return {"notes": [one | {"ends": number} for one, number in zip(notes, ended, strict=True)]}
        return self.summary

    async def add(self, row):
        await self.memory.database.run(lambda session: session.add(row))
        return row.id

    async def said(self, text, *notes, feels=None, **fields):
        """Stores a message, of which the model will make `notes` and `feels`."""
        self.clock.advance(hours=1)
        self.readings[text] = (notes, feels or {})
        usual = {"channel": "api", "role": "user", "origin": "owner", "kind": "chat", "time": self.clock.now()}
        return await self.add(MessageRow(text=text, **usual | fields))

    async def answered(self, question, topic):
        asked = await self.said(question, feels={topic: "neither"})
        return await self.said("Here is what I found.", role="assistant", origin="penny", reply_to=asked)

    async def read(self, url, text, kind="page"):
        """Stores a page, and gives the id of the question for which it was read."""
        asked = await self.said("How tall is the Skerry lighthouse?", digested=True)
        run_id = await self.add(RunRow(id=uuid4().hex, graph="chat", message_id=asked, started=self.clock.now()))
        page = Page(url=url, title="Skerry lighthouse", text=text, kind=kind)
        await self.add(PageRow(run_id=run_id, origin="web", time=self.clock.now(), **page.model_dump()))
        return asked

    async def run(self):
        return (await history.build(self.services).compile().ainvoke({}))["report"]

    async def rows(self, table):
        return await self.memory.database.run(lambda session: list(session.scalars(select(table))))

    async def facts(self):
        return [fact.text for fact in await self.memory.facts.current()]

    async def listed(self, valence):
        return {row.topic: row.mentions for row in await self.memory.preferences.listed(valence)}
