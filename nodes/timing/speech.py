"""Which plain sentences are about schedules. In doubt, a sentence stays chat."""

import re

from nodes.planning.intent import Intent, intent_of
from nodes.timing.phrases import Said, phrases_in
from nodes.timing.request import leading, read_request, read_timing
from nodes.timing.vocabulary import plain, tidy

TIME_IS_UP, WAKE_UP = "Time is up", "Wake up"
"""The texts of timers and alarms that were given none."""

_LONGEST = 5000
_LONGEST_REMARK = 300
_POLITE = re.compile(
    r"(?:(?:hi|hey|hello|ok(?:ay)?|oh|and|also|so|just|yes|great|thanks|thank you|actually|btw|by the way|penny|please"
    r"|pls|(?:can|could|would|will) you|i(?: need| want|'d like| would like) you to)[,.!]? ){0,5}"
)
_REMIND = re.compile(
    r"(?:remind me|(?:i(?: need| want|'d like| would like)|(?:send|give) me) a reminder(?! of\b)(?: for)?"
    r"|(?:don't|do not) let me forget(?= to)|(?:send|text) me (?:an? (?:message|text|note) )?(?:saying|that says)"
    r"|(?:(?:set|add|create|make)(?: me| up)? an?|set|new) reminder(?: for)?"
    r"|reminder(?=:))(?:[,:]? |[.!?]*$)"
)
_NUDGE = re.compile(r"(?:(ping|nudge|alert|notify) me|(?:tell|text|message) me|let me know) ")
_ALARM = re.compile(r"(?:(?:set|start) (?:an?|the) (timer|alarm) for|wake me(?: up)?) ")
_TIMER = re.compile(r"(?:set|start) an? (\w+)[ -](second|minute|min|hour) timer[.!?]*")
_WISH = re.compile(r"\b(?:(?:remind|ping|nudge|alert|wake) me|a reminder|snooze)\b[,:]? ?")
_BREAK = re.compile(r"[,.!;] ")
_RECALLS = re.compile(r"(?:again|wh(?:at|o|om|ose|ich|ere|y)|how|if|whether|when(?! i (?:get|arrive|leave)\b))\b")
_FETCH = re.compile(
    r"(?:(send|text|message|brief|update) me|(?:give|tell|show|get|find|write) me"
    r"|check(?![ -]?(?:in|out)\b)|look up|search|summari[sz]e)\b"
)
_CLAUSE = re.compile(r"\b(?:that|which|who|what|why|how|where|when|if|i|to|can|should|find|cron)\b")
_THINGS = r"(?:reminders?|schedules|scheduled tasks?|timers?|alarms?)"
_LIST = re.compile(
    rf"(?:(?:what|which) {_THINGS}(?: (?:and|or) {_THINGS})?"
    r" (?:do i have|have i(?: got)?|did i set|are (?:there|set))(?: set(?: up)?)?"
    rf"|(?:(?:list|show)(?: me)?(?: all)?(?: my| the)?|what are my|my|do i have any) (?:current |upcoming )?{_THINGS}"
    r"|what(?:'s| is| do i have| have i(?: got)?) scheduled)(?:,? please)?[.!?]*"
)
_SNOOZE = re.compile(
    r"snooze(?: (?:it|that|this|(?:the|that|my) (?:reminder|alarm|timer)))?(?: (.+?))??(?:,? please)?[.!?]*"
)
_CANCEL = re.compile(
    r"(?:(?:cancel|delete|remove|stop|clear|turn off) (?=(?:the|my|all|that|reminder|schedule)\b)((?:[\w':.-]+ ){0,6}?"
    r"(?:reminder|schedule|scheduled task|briefing|timer|alarm)s?(?: (?:number |#)?\d+| (?:about|to|for) .{1,200}?)?)"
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
    if (snooze := _SNOOZE.fullmatch(seen)) and (not snooze[1] or snoozed_for(snooze[1])):
        return "snooze", snooze[1] or ""
    if _REMIND.match(seen):
        return None if (rest := _reminder(text)) is None else ("remind", rest)
    if timer := _TIMER.fullmatch(seen):
        return "remind", f"in {timer[1]} {timer[2]}: {TIME_IS_UP}"
    if alarm := _ALARM.match(seen):
        rest = f"{'in ' * (alarm[1] == 'timer')}{text[alarm.end() :]}".rstrip(".!?")
        request = read_request(rest, reminder=True)
        words = "" if request.task else f": {TIME_IS_UP}" if alarm[1] else f": {WAKE_UP}"
        return ("remind", rest + words) if request.said.has_time else None
    return _nudge(text, seen) or _timing_first(text, seen) or _task_first(text, seen) or _after_a_remark(text, seen)


def snoozed_for(text: str) -> Said | None:
    """As in "20", "for another hour" or "until 6pm"."""
    text = re.sub(r"(?i)^(?:(?:for|until|till|to) )?(?:another (?=\d))?", "", tidy(text))
    said = read_timing(f"{text} minutes" if text.isdecimal() else re.sub("(?i)^another ", "an ", text))
    return None if said and said.repeats else said


def wants_a_reminder(text: str) -> bool:
    """Looser than `spoken_command`. If such a message stays chat, a model may promise what nobody has set."""
    seen = plain(tidy(text)) if len(text) <= 2 * _LONGEST_REMARK else ""
    if not (wish := _WISH.search(seen)) or re.match(r"of |wh|how ", seen[wish.end() :]):
        return False
    return wish[0].startswith("snooze") or any(
        each.said.has_time or each.said.repeats or each.said.weekdays or (each.said.ahead or 0) > 0
        for each in phrases_in(seen)
    )


def reminder_in(task: str) -> str | None:
    """The words of a task that is really a reminder: "remind me to stretch"."""
    found = _REMIND.match(plain(task))
    return task[found.end() :] if found and not _RECALLS.match(plain(task), found.end()) else None


def _reminder(text: str) -> str | None:
    """What follows "remind me", unless that asks her to recall something."""
    if not (remind := _REMIND.match(plain(text))):
        return None
    rest = text[remind.end() :].rstrip("?")
    return re.sub("(?i)^again ", "", rest) if _is_reminder(rest, explicit="reminder" in remind[0]) else None


def _is_reminder(rest: str, *, explicit: bool) -> bool:
    seen = plain(rest)
    if _RECALLS.match(seen) and not leading(seen.removeprefix("again "))[0].has_time:
        return False
    if re.match(r"(?:about|of) (?:wh|how)|(?:in|on|at) wh", seen):
        return False
    # "In simple terms how vaccines work" opens like a timing, and holds none.
    if (
        re.match(r"in (?:(?!to |about |that )[a-z]+,? ){1,3}(?:wh(?:at|o|ich|ere|y)|how) ", seen)
        and not leading(seen)[1]
    ):
        return False
    if explicit or re.match(
        r"(?:to|not to|about|that|on|in|at|every|when|later|soon|sometime|next|this \w+ to)\b", seen
    ):
        return True
    said = read_request(rest, reminder=True).said
    return (
        said.has_time or said.repeats or bool(leading(seen)[1]) or bool(re.search(r"\b(?:before|after)\b.* to ", seen))
    )


def _nudge(text: str, seen: str) -> tuple[str, str] | None:
    """As in "ping me at 5pm about the bins". "Tell me at 5pm about the match" wants an answer instead."""
    if not (verb := _NUDGE.match(seen)):
        return None
    said, end = leading(rest := seen[verb.end() :])
    is_reminder = said.has_time and (verb[1] or rest[end:].startswith(" to "))
    return ("remind", text[verb.end() :].rstrip("?")) if is_reminder else None


def _after_a_remark(text: str, seen: str) -> tuple[str, str] | None:
    """As in "The pasta is on, remind me in 10 minutes". The remark is the reminder, if nothing else is."""
    for gap in _BREAK.finditer(seen[:_LONGEST_REMARK]):
        remark, rest = text[: gap.start()], _reminder(_after(_POLITE, text[gap.end() :]))
        if rest is None:
            continue
        request = read_request(rest, reminder=True)
        # A day in the remark may or may not be the reminder's, and a question in it would go unanswered.
        is_plain = not any(phrases_in(plain(remark))) and not re.search(r'[?:"“\n]', remark)
        if is_plain and request.said.has_time and intent_of(remark) in (Intent.STATEMENT, Intent.SMALL_TALK):
            return "remind", rest if request.task else f"{rest.rstrip('.!')}: {remark}"
        break
    return None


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
