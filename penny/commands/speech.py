"""Plain sentences that amount to a command. Each must be the whole message, and can mean nothing else."""

import re

from nodes.planning.intent import without_preamble
from nodes.timing.speech import spoken_command
from nodes.verbs.ingest.speech import ATTACHED

_LONGEST = 300
_SHOW = r"(?:list|show|give|read|send)(?: me)?"
_HER_TALK = (
    r"(?:messaging|texting|bothering|pinging|notifying) me|sending me (?:things|stuff|messages|(?:your )?thoughts)"
)
_SENTENCES = [
    (name, re.compile(rf"(?:{pattern})(?:,? please)?", re.IGNORECASE))
    for name, pattern in {
        "commands": rf"what (?:else )?can you do(?: for me)?|(?:what are|{_SHOW}) (?:your|the) commands",
        "digest": rf"(?:what(?:'?s| is) in|(?:is there )?anything in|{_SHOW}) (?:my|today's) digest(?: today| now)?",
        "library": r"what(?:'s| is| do you have| documents (?:are|do you have)) in your library"
        rf"|{_SHOW} your library",
        "memory": rf"what (?:do you remember|have you (?:learn(?:ed|t)|remembered) about me)|{_SHOW} your memory",
        "mute": rf"(?:be quiet|leave me alone|mute (?:yourself|your thoughts)|stop (?:{_HER_TALK}))"
        r"(?: for (?:now|a while|a bit)| (?P<rest>(?:for|until|till) .{1,40}?|today))?",
        "thoughts": rf"what have you been (?:thinking|reading)(?: about)?(?: lately| today)?|{_SHOW} your thoughts",
        "unmute": r"unmute(?: yourself)?|you (?:can|may) (?:talk|speak|message me|text me)(?: to me)? again",
    }.items()
]
_UNSHELVES = re.compile(r"(?:remove|delete|drop) (?:the )?(.{1,200}) from your library", re.IGNORECASE)


def command_meant(text: str) -> tuple[str, str] | None:
    """Its name, and the words for it."""
    if (command := spoken_command(text)) or len(text) > _LONGEST:
        return command
    text = without_preamble(text).rstrip(".!? ")
    if (asked := _UNSHELVES.fullmatch(text)) and not ATTACHED.fullmatch(asked[1]):
        return "library", f"remove {asked[1]}"
    for name, sentence in _SENTENCES:
        if found := sentence.fullmatch(text.replace("’", "'")):
            return name, found.groupdict().get("rest") or ""
    return None
