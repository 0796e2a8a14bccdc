"""The model rewords a timing that code could not read. Code then reads that, and believes only what the owner wrote."""

import re
from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel

from core.errors import ModelError
from core.models import Prompt
from nodes.personas import persona
from nodes.prompts import fill
from nodes.services import Services
from nodes.timing.phrases import Hour
from nodes.timing.request import Request, read_timing
from nodes.timing.vocabulary import NUMBER, number, plain, tidy

_VAGUE = re.compile(r"\b(?:few|couple|several|some ?time|soon|later|a bit|a while|or|when|ish)\b")
_BARE_HOUR = re.compile(r"\bat ([1-9]|1[0-2])\b(?![:.]\d| ?[ap]\.?m\b| (?:to|past) \d)")
_PART_OF_DAY = re.compile("morning|afternoon|evening|night")


class Reworded(BaseModel):
    task: str
    days: str
    time: str


async def reworded(services: Services, text: str, now: datetime) -> Request | None:
    text = tidy(text)
    prompt = Prompt(persona(services), [], fill("timing", text=text, now=f"{now:%A %d %B %Y, %H:%M}"))
    try:
        return believed(await services.model.decide(prompt, Reworded, purpose="timing", reply_tokens=400), text)
    except ModelError:
        return None


def believed(reply: Reworded, text: str) -> Request | None:
    seen, task = plain(text), plain(tidy(reply.task))
    if not task or (start := seen.find(task)) < 0:
        return None
    timing = f"{seen[:start]} {seen[start + len(task) :]}"
    said = read_timing(f"{reply.days[:100]} {reply.time[:10]}")
    if not said or said.cron or not reply.days or len(timing.split()) < 2 or _VAGUE.search(timing):
        return None
    figures = {int(number(figure)) for figure in re.findall(rf"\d+|\b{NUMBER}\b", timing)}
    if said.hours:
        named = {figure % 12 for figure in figures} | ({0} if re.search("noon|midday|midnight", timing) else set())
        hour = said.hours[0]
        # "Ten to six" names the hour after.
        is_named = hour.hour % 12 in named or (hour.minute and (hour.hour + 1) % 12 in named)
        hour = replace(hour, half=hour.half or "24")
        if (bare := _BARE_HOUR.search(timing)) and not _PART_OF_DAY.search(timing):
            hour = Hour(int(bare[1]), bare=True)  # Which half of the day is for the owner to say.
        said = replace(said, hours=(hour,) if is_named else None)
    elif said.has_time and not figures:
        return None
    return Request(text[start : start + len(task)], said)
