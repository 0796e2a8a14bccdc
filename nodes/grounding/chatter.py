"""Tells the sentences that assert something about the world from those that only keep a conversation going."""

import re

from core.text import fold
from nodes.grounding.claims import Claim
from nodes.grounding.dates import WEEKDAYS
from nodes.grounding.languages import listed

PLEASANTRIES = listed(
    """hi hello hey thanks thank welcome sorry enjoy good great nice luck fun happy glad hope helps help helpful
    question
    course certainly absolutely definitely problem worries cheers trip visit day safe travels morning evening cooking
    baking quick short summary rundown details info information breakdown know anything else unfortunately sadly
    correct exactly indeed interesting cool wow hmm alright
    neat awesome amazing impressive lovely perfect handy delicious sounds gotcha
    hallo danke gerne gern klar ja nein viel spaß
    bonjour salut merci voilà oui hola gracias claro sí 你好 谢谢 好的"""
)
_NOT_FOUND = re.compile(
    r"\b(?:i|we) (?:\w+ )?(?:\w+n['’]t|cannot|(?:could|can|did|do|was|am) not|was unable to"
    r"|am unable to) (?:\w+ ){0,3}?"
    r"(?:find|see|know|tell|confirm|say|verify|have|sure|spot)\b|\bi['’]m not (?:sure|certain)|\bi found no"
    r"|\b(?:sources?|pages?|results?|articles?|evidence|passages?|site|it|they) (?:\w+ ){0,2}?(?:\w+n['’]t"
    r"|do(?:es)? not|did not) "
    r"(?:say|mention|list|give|specify|state)\b|\bno (?:information|mention|details|word) (?:on|about|of)"
    r"|\bnone of the (?:sources|pages|results)|\bnot (?:mentioned|listed|specified|stated) (?:in|on) the"
    r"|\bich (?:konnte|habe|weiss)\b.{0,80}\b(?:nicht|nichts|kein\w*)\b|\bje n['’]ai (?:pas|rien) trouve"
    r"|\bno (?:encontre|pude)\b"
    r"|没有?找到|找不到"
)
_OFFER = re.compile(
    r"^\W*(?:(?:just |please )?let me know|feel free|(?:i )?hope (?:that|this|it|you)|(?:i['’]m "
    r"|i['’]d be )?(?:happy|glad) to"
    r"|i (?:can|could) (?:also )?(?:look|search|check|dig|find|help|try)|i['’]ll (?:look|search|check)|enjoy"
    r"|have (?:a|fun)"
    r"|(?:you (?:might|may|could|can)(?: want to)?|i['’]d(?: suggest| recommend)?|it['’]s (?:worth|best to)"
    r"|best to|maybe) "
    r"(?:double-)?(?:check|call|ask|confirm)|(?:check|see) (?:out )?(?:the|their) (?:official )?(?:site"
    r"|website|page|link)"
    r"|if you(?:['’]d)? (?:want|like|need)\b.{0,80}\b(?:i can|let me know|just ask)|sag (?:mir )?bescheid|ich hoffe"
    r"|n['’]hesite|j['’]espere|avisame|espero que|希望)"
)
_LEAD_IN = re.compile(
    r"^\W*(?:\w+[,!] )?(?:here(?:['’]s| is| are| you go)|this is what|hier (?:ist|sind)|voici|aqui)\b"
)
_ADVICE = re.compile(
    r"\W{0,9}(?:(?:so|and|just|maybe|do|definitely|better|best to|be sure to|make sure (?:to|you)|remember to"
    r"|i['’]d|you(?:['’]d better|['’]ll| should| might| may| could| will)(?: want to| need to)?) ){0,3}"
    r"(?:(?:take|bring|pack|wear|grab|carry|dress|wrap up|bundle up|layer up|stay|keep warm|leave|plan|consider"
    r"|(?:it['’]s )?worth (?:taking|bringing|packing|wearing)"
    r"|don['’]t forget|watch out|be careful|be prepared|get there|arrive) |(?<= )(?:want|need) an? )"
)
_STATEMENT = re.compile(
    r"(?<!you)(?<!if it)(?<!case it)(?: (?:is|are|was|were|has|will|can|costs?)|(?<=\bit)['’]s(?! worth))\b"
)
_TURN = re.compile(
    r"[,;:—–] ?(?:but|though|although|however|aber|mais|pero)\b|\bbut\b|; |: |—| [–-] |, (?=(?:it|they)\b)"
    r"|, (?=so\b)| because | since (?=it|the)|, as "
)
_QUESTION = re.compile(r"[?？][\W_]{0,5}$")
_RHETORICAL = re.compile(r"^\W*did you know (?:that )?|, (?:right|you know|isn['’]t it)\?$", re.IGNORECASE)


def assertion(claim: Claim, kind: str) -> str:
    """The part of a sentence that has to be checked, which may be none of it."""
    text = claim.text
    if _QUESTION.search(text):
        return _RHETORICAL.sub("", text) if _RHETORICAL.search(text) else ""
    # The number in "Top 3 picks" or "Step 2" counts what follows; one with a unit, or a year, is a fact.
    has_amount = any(
        figure.unit or figure.when or not figure.values or figure.values[0] > 12 for figure in claim.stated
    )
    if kind == "heading" or text.endswith((":", "：")):
        return text if has_amount and not _is_asked(claim) else ""
    parts = _TURN.split(text)
    kept = [part for part in parts if not _is_talk(Claim(part.strip(), claim.language, given=claim.given))]
    return text if len(kept) == len(parts) or kind == "row" else ", ".join(part.strip() for part in kept)


def _is_asked(claim: Claim) -> bool:
    """Whether its figures only repeat the question's, as in "I couldn't find the 2027 prices"."""
    return all(figure.text in claim.given.text for figure in claim.stated)


def _is_talk(part: Claim) -> bool:
    text = fold(part.text)
    if _NOT_FOUND.search(text) or _OFFER.match(text) or _LEAD_IN.match(text):
        return _is_asked(part) or all(figure.spelt and not figure.unit for figure in part.stated)
    if _ADVICE.match(text) and not (part.stated or part.quotations or _STATEMENT.search(text)):
        return not any(
            word[0].isupper() and fold(word) not in WEEKDAYS for word in re.findall(r"\w{2,}", part.text)[1:]
        )
    return not part.stated and PLEASANTRIES.issuperset(part.terms)
