"""Plain requests about the owner's mail."""

import re

_MAIL = r"(?:e-?mails?|mails?)"
_BOX = r"(?:(?:fastmail|imap|zoho) )?(?:e-?mails?|mails?|inbox|mailbox|(?:spam|junk|sent|drafts) folder)"
_FRESH = r"(?:(?:new|unread|recent|latest|last|newest|important|other) ){0,2}"
_ENDS = (
    r"(?=\W*$|[,:;?]| (?:from|about|for|regarding|with|in|on|since|today|yesterday|this|last|lately|recently|yet|and"
    r"|please|now|that|to see|say|says)\b)"
)
_REQUEST = re.compile(
    "|".join((
        rf"(?:(?:is|are|was|were) there |(?:do|did|have) i (?:have|get|got|had|received?) )?any {_FRESH}{_MAIL}{_ENDS}",
        rf"(?:do|did|have) i (?:have|get|got|had|received?) (?:an? |the )?{_FRESH}{_MAIL}{_ENDS}",
        rf"(?:check|search|read|show|list|summari[sz]e|look (?:in|at|through)|go through)(?: me)? "
        rf"(?:my {_FRESH}{_BOX}|(?:the )?(?:unread|new|latest) {_MAIL}|the inbox){_ENDS}",
        rf"check {_MAIL}\W*$",
        rf"(?:find|show|read|list|summari[sz]e|look for)(?: me)? (?:the |that |all )?{_FRESH}{_MAIL} (?:from|about) ",
        rf"(?:what(?:['’]s| is)|is there anything|anything)(?: new| unread| important| (?:from|about) .{{1,60}})? "
        rf"in my {_BOX}{_ENDS}",
        rf"(?:find|look for|search for|look up) .{{1,80}} in my {_BOX}\W*$",
        rf"what (?:did|does|was|is) (?:the|that|my|\w+['’]s) {_FRESH}{_MAIL} (?:from|about) ",
        rf"what (?:did|does) (?:the )?[\w ]{{1,40}}['’]s {_FRESH}{_MAIL} say",
        rf"(?:did|has) (?!you\b)[\w .'’-]{{1,40}} (?:e-?mail(?:ed)? me|sen[dt] me (?:an?|any) {_MAIL}){_ENDS}",
        r"who (?:has )?e-?mailed me\b",
        rf"how many unread {_MAIL} (?:do i|have i|are there)\b",
        rf"(?:list|show)(?: me)? my {_MAIL} folders\b",
        rf"(?:(?:draft|write) a )?reply to (?:the |that |(?:the )?\w+['’]s ){_FRESH}{_MAIL}(?= from | about | saying )",
        rf"(?:draft|save) an? (?:{_MAIL}|draft) to \S{{1,64}}@\w",
    ))
)  # fmt: skip
_OF_ANOTHER_KIND = re.compile(
    r"\bfor (?:any )?(?:typos|grammar|spelling|mistakes|errors|tone|clarity)\b|\bbelow\b"
    r"|\bon (?:\w+ )?(?:holi|satur|sun)days\b"
)
_OPENING_CHARS = 300


def asks_about_mail(text: str) -> bool:
    """A mail that is pasted, or only to be worded, is not in the mailbox."""
    opening = " ".join(text[:_OPENING_CHARS].lower().split())
    return "\n" not in text.strip() and bool(_REQUEST.match(opening)) and not _OF_ANOTHER_KIND.search(opening)
