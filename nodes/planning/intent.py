"""What kind of message this is, from its wording alone.

The patterns know English best, and the commonest words of a few other languages. Where they are unsure, the model
decides; with no model, doubt means that nothing is sent out.
"""

import re
from enum import Enum, auto

from core.text import fold, terms, words
from nodes.planning.scrub import holds_identifiers

SHORT_CHARS = 300
SHORT_LINES = 3


class Intent(Enum):
    SMALL_TALK = auto()
    OWN_PAST = auto()
    WRITING = auto()
    SUMS = auto()
    QUESTION = auto()
    """Short, impersonal, and about the world."""
    KEYWORDS = auto()
    """Short and impersonal, as typed into a search box."""
    PERSONAL_QUESTION = auto()
    """Personal, pasted or long, and it asks for something."""
    STATEMENT = auto()


def _any(alternatives: str) -> str:
    """A group of alternatives, written one a line or between bars."""
    return "(?:" + "|".join(filter(None, re.split(r"\s*\n\s*", alternatives))) + ")"


_PLEASANTRY = _any(r"""
    h+i+|he+y+|hello+|hiya|howdy|yo|greetings|(?:good )?(?:morning|afternoon|evening|night)|good day|night night
    thanks?(?: you)?(?: (?:a lot|so much|very much|again|anyway|for (?:that|this|(?:the|your) \w+|everything)))?
    thx|ty|ta|cheers|please|sorry|oops|many thanks|much appreciated|no (?:problem|worries)|never ?mind|you too
    ok(?:ay)?|k|alright|sure|yes|yeah|yep|no|nope|nah|hm+|oh+|ah+
    ugh+|argh+|meh|yay|aw+|wow|lol|(?:ha)+h?|(?:he){2,}|got it|i see|makes sense
    phew|oof|(?:all )?done|will do|noted|not interested|(?:less|no more) (?:of|like) (?:that|this)
    (?:(?:that|it|this) (?:s|is|was) |sounds |looks )?(?:really |very |so |super )?(?:good|great|cool|nice|fine|perfect)
    (?:(?:that|it|this) (?:s|is|was) )?(?:(?:really|very|so|super) )?(?:awesome|lovely|brilliant|interesting|helpful)
    that helps|nice one|well done|good job|you (?:re|are) (?:the best|great|welcome)|love (?:it|you)
    (?:good ?)?bye|see (?:you|ya)(?: (?:later|soon|tomorrow))?|talk (?:to you )?(?:later|soon)|take care|sleep well
    have a (?:good|nice|great|lovely) \w+|nice to (?:meet|see) you|long time no see|(?:happy|merry) \w+(?: year)?
    how (?:are|r) (?:you|u|things)(?: (?:doing|feeling))?|how (?:s|is) (?:it going|life|everything)|how have you been
    how (?:s|is|was) your \w+(?: (?:going|been))?|what ?s (?:up|new)|sup|what are you up to|are you (?:there|ok|awake)
    (?:and|what about|how about) you|who are you|what are you|what (?:s|is) your name|what can you do|help|test
    tell me (?:a joke|about yourself)|what time is it|what (?:s|is) the (?:time|date)|what day is (?:it|today)
    hola|buen[oa]s (?:dias|tardes|noches)|(?:muchas )?gracias|que tal|como estas|adios|ola|oi|obrigad[oa]|tudo bem
    hallo|moin|servus|guten (?:morgen|tag|abend)|gute nacht|danke(?: schon)?|vielen dank|wie geht(?: ?s| es)(?: dir)?
    bonjour|bonsoir|salut|merci(?: beaucoup)?|(?:comment )?ca va|ciao|grazie|buongiorno|come stai|привет|спасибо
    你好|谢谢|こんにちは|ありがとう|penny|there|again|today|now|mate|friend|all
""")
_PLEASANTRY_AHEAD = re.compile(rf"{_PLEASANTRY} ")
# "Hello Kitty" and "Penny stocks" are no greetings: one is followed by a pause, or by the start of a request.
_GREETING = (
    r"(?:(?:hi|hey|hello|ok(?:ay)?|so|thanks|great|good morning|penny|please|quick (?:question|one))"
    r"(?:[,.!:]+\s+|\s+(?=penny\b|please\b|wh|how\b|can\b|could\b|is\b|are\b|do|tell\b))|please ){0,4}"
)
_PREAMBLE = re.compile(
    rf"^{_GREETING}(?:(?:can|could|would|will) you (?:please )?|(?:do|did) you (?:happen to )?know (?!about me)"
    r"|have you heard (?:about |of )?|any idea |i(?: would|['’]d)? (?:like|want|need) to know "
    r"|i(?: was)? wonder(?:ing)? )?",
    re.IGNORECASE,
)
_SEARCH_ORDER = re.compile(
    r"^(?:tell me(?: about)?|look up|search(?: the web)?(?: for)?|find(?: me| out)?|show me|give me|explain) ",
    re.IGNORECASE,
)
_THIS = r"(?:this|that|it|these|my|the (?:following|text|code|grammar|spelling|typos?|bug|email|letter))\b"
_WORKS = "(?:poem|haiku|limerick|story|joke|riddle|song|slogan|toast|speech|email|letter|tweet|function|script|regex)"
_WRITING = re.compile(
    _any(rf"""
        (?:help me |now )?(?:re-?write|rephrase|reword|paraphrase|translate|proofread|refactor|implement)\b
        (?:help me |now )?(?:write|draft|compose|code)(?: me| up)?(?: (?:an?|the|some|my|this|two|back|to|\d+)\b|:)
        (?:fix|correct|edit|shorten|improve|polish|debug|format|summari[sz]e|simplify|reply to)(?: {_THIS}|:)
        make {_THIS}[\w ]{{0,30}}(?:shorter|longer|nicer|friendlier|clearer|simpler|formal|polite|casual|sound|rhyme)
        (?:make|create|give|tell|generate|come up with)(?: me| up)? (?:an?|some) (?:\w+ ){{0,2}}{_WORKS}s?\b
        (?:turn|convert|put) {_THIS}[\w ]{{0,30}}? into (?:an? )?(?:bullet|list|table|prose|plain|{_WORKS})
        how (?:do|would) (?:you|i) say\b|(?:ubersetze|schreibe?|traduis|ecris|redige|traduce|escribe|traduci)\b
    """)
)
_WE_SPOKE = r"(?:tell|told|say|said|ask(?:ed)?|mention(?:ed)?|decided?|agreed?|discuss(?:ed)?|talk(?:ed|ing)? about)"
_WE_DID = r"(?:choose|chose|pick(?:ed)?|settled?|plan(?:ned)?|br(?:ing|ought) up|go with|went with)"
_OWN_PAST = re.compile(
    _any(rf"""
        \b(?:did|have|had|was|were) (?:i|we|you) (?:just |ever |already |last )?{_WE_SPOKE}\b
        \bwhat (?:i|we) (?:just )?{_WE_SPOKE}\b|^remember (?!the )|\bdo you (?:remember|recall)\b
        \b(?:did|have|had) (?:i|we) {_WE_DID}\b|\b(?:decision|plan)s? (?:that )?(?:i|we) made\b
        ^wh\w+ (?:s|is|was|were) our (?:decision|plan)s?\b
        ^(?:any|some)thing i (?:told you|said)\b|^what was (?:decided|agreed) (?:about|on|for)\b|\byour memory\b
        ^did i\b|^(?:what|which) (?:\w+ ){{1,3}}do i (?:have|own|use|drive)\b(?! to)|^recall \w+$|^remind me (?:what|wh)
        ^what (?:\w+ )?do i (?:not )?(?:like|dislike|love|hate|enjoy)$
        \bknow about me\b|^who am i\b|^where do i (?:live|work)\b|^(?:what|when|where|who|which \w+) did i\b
        ^(?:what|when|who|where)(?: s| is| was| are| were) my(?: \w+){{1,4}}$
    """)
)
_FIRST_PERSON = re.compile(
    _any(r"""
        \b(?:[Mm]y|MY|[Oo]urs?(?! (?:solar|galaxy|planet|universe|sun|moon|species|bodies|brains)\b)|myself)\b
        \b(?:(?:is|was|of|are) mine)\b|\b[Ii]['’](?:m|ve|d|ll)\b|\b[Ww]e['’](?:re|ve)\b
        (?:^|[.,;!?] |\b[a-z]+ )(?<!do )(?<!can |did )(?<!should )(?<!could |would )(?<!must )(?:[Ii]|[Ww]e) [a-z]
        ^(?:[Aa]m|[Ww]as|[Hh]ave) [Ii]\b|(?<!near )(?<!around )(?<!close to )\bme\b|^Dear \w
        \b(?:[Mm]ein(?:e[mnrs]?)?|[Ii]ch (?:bin|habe?)|[Mm]on|[Mm]es|[Jj]e suis|[Jj]['’]ai|[Mm]is?|[Tt]engo)\b
        \b(?:[Ee]stoy|[Mm]i[oa]|[Mm]eu|[Mm]inha|[Mm]ijn|[Мм]о[йяеи]|[Уу] меня)\b|我|私
    """)
)
_ABOUT_HER = re.compile(
    r"^(?:do|did|what do) you (?:like|love|enjoy|hate|miss|dream|sleep|ever|mean)\b|^(?:how|what) do you feel"
    r"|^what (?:have|did|were) you (?:been )?(?:up to|do|done|doing|thinking|reading)\b"
    r"|^are you (?!allowed|supposed|meant|able|required|sure)|\byour (?:favou?rite|day)\b|\b(?:bist|magst|machst) du\b"
)
_PRIVATE_LIFE = re.compile(
    _any(r"""
        ^(?:mum|mom|dad|grandma|grandpa|granny|nan|hubby)\b|^(?:im|ive|id|ik|ich|je|j ai)\b
        \b(?:should|can|do) i (?:leave|marry|trust|tell|forgive|date|dump|fire|divorce|confront|text)\b
    """)
)
_SHOWN = re.compile(
    _any(r"""
        ^(?:Hi|Hey|Hello|Dear) (?!Penny)[A-Z]\w+,|\b(?:Love|Regards|Cheers|Thanks|Yours|Best),\s+(?!Penny)[A-Z]\w+\W*$
        \b(?:[Tt]his|[Tt]hat|following)\b[^:?\n]{0,60}[:?]\s+["“']?(?:\S+ ){5}|[?:]\s+["“](?:\S+ ){5}
        (?m:^> ?(?:\S+ ){5}|^(?:Fwd?|FWD?|From|Subject): )
    """)
)
"""Someone's message, pasted or forwarded, or a text that is held up for a look."""
_ASKS = re.compile(
    r"[?？؟]|^(?:is|are|was|were|do|does|did|can|could|should|will|would|has|have|list|name|compare|define|describe)\b"
    r"|\b(?:what|which|who|whom|whose|when|where|why|how)\b"
    r"|\b(?:looking for|recommend|suggest|near me|i need an?|help\W*$)"
    r"|^(?:wer|wie|wo|wann|warum|welche[rs]?|qui|quel(?:le)?s?|quand|combien|pourquoi|quien|cuando|cuanto|donde)\b"
)
_TELLS = re.compile(
    r"\w (?:is|are|was|were|has|have|had|said|says|told|got|just|will|won t|can t|didn t|died|sounds|looks|seems) \w"
    r"|^(?:feel(?:ing)?|felt|had|been|got|went|just|so|really|still|not|can t|having|going|he|she|they|you|that|it)\b"
)
_REMARKS = re.compile(
    _any(r"""
        (?:^|[,.!;] )(?:what an?|such an?) \w|(?:^|[,.!;] )how \w+(?: of \w+| (?:it|that|s?he) (?:is|was))?[.!]
        ^(?:phew|ugh+|argh+|oof|wow|yay|oh|sigh|gosh|omg|oops|well|honestly|sadly|luckily|finally|apparently)[,.!]
        \w (?:asked|told|said|knows|knew|saw|showed|explained|forgot|wondered|found out)(?: \w+)? (?:wh\w+|how)\b
    """)
)
"""An exclamation, or a report of someone's question. Either may hold a "what" and ask nothing."""
_SURELY_ASKS = re.compile(
    r"[?؟]|\b(?:wh(?:at|o|ich|en|ere|y)|how)(?:['’]s| (?:is|are|was|do|does|did|can|should|to|much|many))\b"
    r"|\b(?:how|what|which) (?!(?:it|that|s?he|an?) )\w+ (?:is|are|was|were|do|does|did) \w"
)
_OF_THEIR_DAY = re.compile(r"\b(?:today|tonight|tomorrow|yesterday|last night|this (?:morning|afternoon|evening))\b")
_BIDS = re.compile(
    r"(?:add|put|move|change|set|turn|stop|cancel|delete|remove|send|call|text|tell|book|order|buy)\b.*"
    r"\b(?:the|it|that|this)\b"
)
_KEYWORDS_AT_MOST = 10
_FOLLOW_UP = re.compile(r"^(?:and|but|also|or|(?:what|how) about|what if|und|et (?!al\b))\b")
_PRESSES_ON = re.compile(r"(?:are you sure|really|(?:tell me )?more|go on|elaborate|how come|says who)(?: please)?")
_REFERS_BACK = frozenset("it its they them their that this these those there he she him her his both".split())  # noqa: SIM905
_ARITHMETIC = frozenset(
    terms("""half halve double triple twice total sum add plus minus times x divide multiply percent together altogether
    difference convert scale calculate equal many much please km kilometres kilometers miles metres meters m cm mm feet
    foot ft inches kg kilos kilograms pounds lb lbs grams g ounces oz litres liters ml gallons celsius fahrenheit
    degrees c f""")
)


def intent_of(text: str) -> Intent:
    if _is_small_talk(text):
        return Intent.SMALL_TALK
    request = _PREAMBLE.sub("", text)
    plain = _plain(request[:SHORT_CHARS])
    last_line = fold(request.rpartition("\n")[2][:SHORT_CHARS])
    if _WRITING.match(fold(request[:SHORT_CHARS])) or _WRITING.match(_PREAMBLE.sub("", last_line)) or "```" in text:
        return Intent.WRITING
    if not is_pasted(text) and _OWN_PAST.search(plain):
        return Intent.OWN_PAST
    if _ABOUT_HER.search(plain) and not is_pasted(text):
        return Intent.STATEMENT

    asked = own_words(text)
    asks = asked != request or any(map(_ASKS.search, (fold(asked[:SHORT_CHARS]), last_line)))
    if is_pasted(text) or _FIRST_PERSON.search(asked) or _PRIVATE_LIFE.search(plain) or holds_identifiers(text):
        return Intent.PERSONAL_QUESTION if asks else Intent.STATEMENT
    if len(re.findall(r"\d[\d.,/:-]*", text)) > 1 and not subject_of(asked):
        return Intent.SUMS
    if asked == request and _REMARKS.search(fold(text)) and not _SURELY_ASKS.search(fold(text)):
        return Intent.STATEMENT
    if asks:
        return Intent.QUESTION
    tells = _TELLS.search(plain) or len(plain.split()) > _KEYWORDS_AT_MOST
    return Intent.STATEMENT if tells else Intent.KEYWORDS


def may_be_a_remark(keywords: str) -> bool:
    """Whether they read less like a search than like a note or an order: "Dinner with Tom tonight"."""
    has_company = re.search(r"\bwith [A-Z]", keywords) and _OF_THEIR_DAY.search(fold(keywords))
    return bool(has_company or keywords.endswith((".", "!")) or _BIDS.match(_plain(without_preamble(keywords))))


def is_pasted(text: str) -> bool:
    lines = sum(1 for line in text.splitlines() if line.strip())
    return len(text) > SHORT_CHARS or lines > SHORT_LINES or bool(_SHOWN.search(text))


def without_preamble(text: str) -> str:
    """The request without "hey, could you"."""
    return _PREAMBLE.sub("", text)


def own_words(text: str) -> str:
    """The question without "hey, could you tell me"."""
    return _SEARCH_ORDER.sub("", _PREAMBLE.sub("", text)) or text


def subject_of(text: str) -> list[str]:
    """The terms that name something, as opposed to figures and what is to be done with them."""
    if _PRESSES_ON.fullmatch(_plain(text)):
        return []
    return [term for term in terms(text) if term not in _ARITHMETIC and not term[0].isdigit()]


def follows_up(text: str) -> bool:
    """Whether the message makes no sense alone: "and on Sundays?", "how tall is it?", "why?"."""
    if is_pasted(text):
        return False
    request = own_words(re.split(r"(?<=[.!]) ", text)[-1])
    if _PRESSES_ON.fullmatch(_plain(request)):
        return True
    names_something = re.search(r"(?<=\w) [A-Z]\w", request)
    subject = subject_of(request)
    if _FOLLOW_UP.match(_plain(request)):
        return len(subject) <= 3
    return not terms(request) or (refers_back(request) and len(subject) <= 3 and not names_something)


def refers_back(text: str) -> bool:
    plain = re.sub(
        r"\b(?:this (?:week|month|year|morning|evening)\w*|(?:is|are) there|it (?:take|rain|snow))", "", fold(text)
    )
    return not _REFERS_BACK.isdisjoint(words(plain))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _is_small_talk(text: str) -> bool:
    """Whether the whole message is a row of pleasantries."""
    if len(text) > SHORT_CHARS:
        return False
    plain = _plain(text)
    breaks = [match.end() for match in re.finditer(r"\w+ ", f"{plain} ")]
    reached = {0}
    for end in breaks:
        if any(_PLEASANTRY_AHEAD.fullmatch(f"{plain} ", start, end) for start in reached):
            reached.add(end)
    return not breaks or breaks[-1] in reached
