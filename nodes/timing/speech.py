"""Which plain sentences are about schedules. In doubt, a sentence stays chat."""

import re

from nodes.timing.request import leading, read_request
from nodes.timing.vocabulary import plain, tidy

_LONGEST = 5000
_POLITE = re.compile(r"(?:(?:hi|hey|ok(?:ay)?|oh|and|also|penny|please|pls|(?:can|could|would|will) you)[,!]? ){0,5}")
_REMIND = re.compile(
    r"(?:remind me|(?:don't|do not) let me forget(?= to)"
    r"|(?:(?:set|add|create|make)(?: me| up)? an?|set|new) reminder(?: for)?"
    r"|reminder(?=:))(?:[,:]? |[.!?]*$)"
)
_ALARM = re.compile(r"(?:(?:set|start) (?:an?|the) (timer|alarm) for|wake me(?: up)?) ")
_RECALLS = re.compile(r"(?:again|wh(?:at|o|om|ose|ich|ere|y)|how|if|whether|when(?! i (?:get|arrive|leave)\b))\b")
_FETCH = re.compile(
    r"(?:(send|text|message|brief|update) me|(?:give|tell|show|get|find|write) me|check|look up|search|summari[sz]e)\b"
)
_CLAUSE = re.compile(r"\b(?:that|which|who|what|why|how|where|when|if|i|to|can|should)\b")
_THINGS = r"(?:reminders?|schedules|scheduled tasks?|timers?|alarms?)"
_LIST = re.compile(
    rf"(?:(?:what|which) {_THINGS}(?: (?:and|or) {_THINGS})?"
    r" (?:do i have|have i(?: got)?|did i set|are (?:there|set))(?: set(?: up)?)?"
    rf"|(?:(?:list|show)(?: me)?(?: all)?(?: my| the)?|what are my|my|do i have any) (?:current |upcoming )?{_THINGS}"
    r"|what(?:'s| is| do i have| have i(?: got)?) scheduled)(?:,? please)?[.!?]*"
)
_CANCEL = re.compile(
    r"(?:(?:cancel|delete|remove|stop|clear|turn off) (?=(?:the|my|all|that|reminder|schedule)\b)((?:[\w':.-]+ ){0,6}?"
    r"(?:reminder|schedule|scheduled task|briefing|timer)s?(?: (?:number |#)?\d+| (?:about|to|for) .{1,200}?)?)"
    r"|stop reminding me (.{1,200}?)|stop sending me (.{1,100}? (?:every|each) \w+))(?:,? please)?[.!?]*"
)


def spoken_command(text: str) -> tuple[str, str] | None:
    """The command that `text` amounts to, and the words for it."""
    if len(text) > _LONGEST or text.startswith("/"):
        return None
    text = _after(_POLITE, tidy(text))
    seen = plain(text)
    if _LIST.fullmatch(seen):
        return "schedule", ""
    if cancel := _CANCEL.fullmatch(seen):
        return "unschedule", cancel[1] or cancel[2] or cancel[3]
    if remind := _REMIND.match(seen):
        rest = text[remind.end() :].rstrip("?")
        return ("remind", rest) if _is_reminder(rest, explicit="reminder" in remind[0]) else None
    if alarm := _ALARM.match(seen):
        rest = f"{'in ' * (alarm[1] == 'timer')}{text[alarm.end() :]}".rstrip(".!?")
        request = read_request(rest, reminder=True)
        words = "" if request.task else ": Time is up" if alarm[1] else ": Wake up"
        return ("remind", rest + words) if request.said.has_time else None
    return _timing_first(text, seen) or _task_first(text, seen)


def reminder_in(task: str) -> str | None:
    """The words of a task that is really a reminder: "remind me to stretch"."""
    found = _REMIND.match(plain(task))
    return task[found.end() :] if found and not _RECALLS.match(plain(task), found.end()) else None


def _is_reminder(rest: str, *, explicit: bool) -> bool:
    seen = plain(rest)
    if _RECALLS.match(seen) and not leading(seen.removeprefix("again "))[0].has_time:
        return False
    if re.match(r"(?:about|of) (?:wh|how)|(?:in|on|at) wh", seen):
        return False
    if explicit or re.match(
        r"(?:to|not to|about|that|on|in|at|every|when|later|soon|sometime|next|this \w+ to)\b", seen
    ):
        return True
    said = read_request(rest, reminder=True).said
    return (
        said.has_time or said.repeats or bool(leading(seen)[1]) or bool(re.search(r"\b(?:before|after)\b.* to ", seen))
    )


def _timing_first(text: str, seen: str) -> tuple[str, str] | None:
    said, end = leading(seen[:200])
    rest = _after(_POLITE, text[end:].lstrip(",: \n")).rstrip("?")
    if end and (words := reminder_in(rest)):
        return "remind", f"{text[:end]} {words}"
    if (said.has_time or said.repeats) and _FETCH.match(plain(rest)):
        return "schedule", f"{text[:end]} {rest}"
    return None


def _task_first(text: str, seen: str) -> tuple[str, str] | None:
    """With care: "give me a stretch to do every morning" and "give me the weather tomorrow at 9am" are for now."""
    if seen.startswith("schedule "):
        said = read_request(rest := text[len("schedule ") :], reminder=False).said
        return ("schedule", rest) if said.repeats and said.has_time else None
    if not (verb := _FETCH.match(seen)):
        return None
    request = read_request(text := text.rstrip("?"), reminder=False)
    said, later = request.said, bool(verb[1])
    wanted = (said.repeats and said.has_time) or (later and (said.repeats or said.has_time))
    return ("schedule", text) if wanted and (later or not _CLAUSE.search(plain(request.task))) else None


def _after(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(plain(text[:100]))
    return text[found.end() :] if found else text
