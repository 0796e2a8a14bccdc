"""Plain requests about the owner's mail."""

import re

_MAIL = r"(?:e-?mails?|mails?)"
_BOX = r"(?:(?:fastmail|imap|zoho) )?(?:e-?mails?|g?mails?|inbox|mailbox|(?:spam|junk|sent|drafts) folder)"
_FRESH = r"(?:(?:new|unread|recent|latest|last|newest|most|important|other|today['’]s|yesterday['’]s|\d\d?) ){0,2}"
_WHO = r"(?!you\b)[\w .'’-]{1,40}"
_ENDS = (
    r"(?=\W*$|[,:;?]| (?:from|about|for|regarding|with|in|on|since|today|yesterday|this|last|lately|recently|yet|and"
    r"|please|now|that|to see|say|says)\b)"
)
_REQUEST = re.compile(
    "|".join((
        rf"(?:(?:is|are|was|were) there )?any {_FRESH}{_MAIL}{_ENDS}",
        rf"(?:is|was) there an? {_FRESH}{_MAIL} (?:from|about) ",
        rf"(?:do i have|did i (?:have|get|receive)|have i (?:got|had|received)) (?:an?y? |the )?{_FRESH}{_MAIL}{_ENDS}",
        rf"(?:what|which|how many) {_FRESH}{_MAIL} (?:did i (?:get|receive|send)|have i (?:got|received)|came in)\b",
        rf"what(?:['’]s| is| was) (?:my (?:last|latest|newest) {_MAIL}\W*$|the \w+ {_MAIL} i (?:got|received|sent)\b)",
        rf"(?:did|have) i (?:sen[dt]|writ(?:e|ten)) (?:an?|the|that|any) {_MAIL} to ",
        rf"(?:check|search|read|show|list|summari[sz]e|look (?:in|at|through)|go through)(?: me)? "
        rf"(?:my {_FRESH}{_BOX}|(?:the )?(?:unread|new|latest|today['’]s) {_MAIL}|the inbox){_ENDS}",
        rf"check {_MAIL}\W*$",
        rf".{{1,200}}[.?!] (?:check|search|look in) my {_BOX}\W*$",
        rf"(?:find|show|read|list|summari[sz]e|look for)(?: me)? (?:the |that |all )?{_FRESH}{_MAIL} "
        r"(?:from (?!an? )|about )",
        rf"(?:what(?:['’]s| is)|is there anything|anything)(?: new| unread| important| (?:from|about) .{{1,60}})? "
        rf"in my {_BOX}{_ENDS}",
        rf"(?:find|look for|search for|look up) .{{1,80}} in my {_BOX}\W*$",
        rf"what (?:did|does|was|is) (?:the|that|my|\w+['’]s) {_FRESH}{_MAIL} (?:from|about) .*\b(?:say|about)\b",
        rf"what did {_WHO} (?:(?:say|write) in (?:his|her|their) {_FRESH}{_MAIL}|e-?mail me)\b",
        rf"wh\w+\b.{{1,80}} in (?:the|that) {_FRESH}{_MAIL} (?:from (?!an? )|i got )",
        rf"what (?:did|does) (?:the )?[\w ]{{1,40}}['’]s {_FRESH}{_MAIL} say",
        rf"(?:did|has) {_WHO} (?:e-?mail(?:ed)? me|e-?mailed|sen[dt] me (?:an?|any) {_MAIL}"
        rf"|(?:repl(?:y|ied) to|answer(?:ed)?) my {_MAIL}){_ENDS}",
        r"who (?:has )?e-?mailed me\b",
        rf"how many unread {_MAIL} (?:do i|have i|are there)\b",
        rf"(?:list|show)(?: me)? my {_MAIL} folders\b",
        rf"(?:(?:draft|write) a )?reply to (?:the |that |(?:the )?\w+['’]s ){_FRESH}{_MAIL}(?= from| about| saying|: )",
        rf"(?:(?:draft|save|send) an? (?:{_MAIL}|draft) to|e-?mail) \S{{1,64}}@\w",
    ))
)  # fmt: skip
_OF_ANOTHER_KIND = re.compile(
    r"\bfor (?:any )?(?:typos|grammar|spelling|mistakes|errors|tone|clarity)\b|\bbelow\b"
    r"|\b(?:if|how|whether) it sounds\b|: [\"“]?(?:hi|hey|hello|dear)\b|^(?:read|reply|summari[sz]e)\b.*: [\"“].*\?"
    r"|\bon (?:\w+ )?(?:(?:holi|satur|sun)days|christmas|easter|thanksgiving)\b|\b(?:it|on) a (?:\w+ )?holiday\b"
    r"|^any e?-?mail (?:with|that|for)\b.* (?:is|gets|can i|should)\b"
)
_OPENING_CHARS = 300


def asks_about_mail(text: str) -> bool:
    """A mail that is pasted, or only to be worded, is not in the mailbox."""
    opening = " ".join(text[:_OPENING_CHARS].lower().split())
    return "\n" not in text.strip() and bool(_REQUEST.match(opening)) and not _OF_ANOTHER_KIND.search(opening)
