"""The values of numbers, in digits of any convention or in words. All text here is already folded."""

import re


def _valued(table: str, values: range) -> dict[str, float]:
    return {name: value for value, names in zip(values, table.split("|"), strict=True) for name in names.split()}


_TENS = _valued("twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety", range(20, 100, 10))
_CARDINALS = _valued(
    """zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|
    eighteen|nineteen""",
    range(20),
)
ORDINALS = _valued(
    """first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth|fourteenth|
    fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth""",
    range(1, 21),
)
_FOREIGN = {
    "de": _valued("zwei|drei|vier|funf|sechs|sieben|acht|neun|zehn|elf|zwolf", range(2, 13)),
    "fr": _valued("deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze", range(2, 13)),
    "es": _valued("dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce", range(2, 13)),
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5}
_AGE_GROUPS = {
    re.sub("ys$", "ies", f"{word}s").replace("xs", "xes"): value for word, value in (_CARDINALS | _TENS).items()
}
"""As in "under-fives" and "over-sixties"."""
_WORDS = (
    _AGE_GROUPS
    | _TENS
    | _CARDINALS
    | ORDINALS
    | {word: value for table in _FOREIGN.values() for word, value in table.items()}
)
SCALES = {
    name: scale
    for scale, names in {
        12: "dozen",
        1e2: "hundred",
        1e3: "thousand tausend mille mil 千",
        1e4: "万",
        1e5: "lakh",
        1e6: "million millions millionen millon millones milioni milhoes mio mn 百万",
        1e7: "crore 千万",
        1e8: "亿 億",
        1e9: "billion bn milliarde milliarden milliard milliards mrd",
        1e12: "trillion tn",
    }.items()
    for name in names.split()
}
_ENDINGS = "|".join([*_CARDINALS][1:10] + [*ORDINALS][:9])
_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_ENDINGS})\b)?|{'|'.join(_CARDINALS)})\b"
_LARGE = "(?:hundred|thousand|million|billion)"
_DIGITS = (
    r"(?:\d{1,3} )?\d{1,2}[/⁄]\d{1,2}(?![\d/])|\d{1,3}(?:[ '’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,9})?"
    r"|\d{1,30}(?:[.,]\d{1,30}){0,6}|(?<![\w.])\.\d{1,9}"
)
_SPELT = (
    rf"(?:a|one|two|three)[- ](?:third|quarter|fifth)s?(?= (?:of|cup|tea|table))|half(?= an? )|a(?= (?:dozen|{_LARGE}))"
    rf"|{_SMALL}(?: {_LARGE}(?: {_LARGE})?(?: and)? {_SMALL}){{0,3}}|{'|'.join(ORDINALS)}"
    rf"|(?:(?<=under[- ])|(?<=over[- ]))(?:{'|'.join(_AGE_GROUPS)})"
)


def _pattern(*more: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d)(?:{_DIGITS})|\b(?:{'|'.join([_SPELT, *more])})\b")


_PATTERNS = {"en": _pattern()} | {code: _pattern(*table) for code, table in _FOREIGN.items()}


def numerals(text: str, language: str) -> list[re.Match[str]]:
    return list(_PATTERNS.get(language, _PATTERNS["en"]).finditer(text))


def value_of(numeral: str, language: str) -> tuple[tuple[float, ...], float]:
    """The values that a numeral may have (none for a version such as 3.11.2), and the worth of its last digit."""
    if numeral[0].isalpha():
        return (_spelt(re.split("[- ]", numeral)),), 1
    if fraction := re.fullmatch(r"(?:(\d+) )?(\d+)[/⁄](\d+)", numeral):
        whole, above, below = (int(part or 0) for part in fraction.groups())
        return ((whole + above / below,) if above < below else ()), 0.01
    digits = re.sub("[ '’]", "", numeral)
    if re.fullmatch(r"[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}", digits):
        grouped = float(re.sub("[.,]", "", digits))
        if len(re.findall("[.,]", digits)) > 1 or ("," in digits and language == "en"):
            return (grouped,), 1
        # "1.299" is a price in Berlin and a ratio in Boston, and a short text may not show where it is from.
        return (grouped, float(digits.replace(",", "."))), 0.001
    parts = re.fullmatch(r"(\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3})(?:[.,](\d+))?", digits)
    if not parts:
        return (), 1
    decimals = parts[2] or ""
    return (float(f"0{re.sub('[.,]', '', parts[1])}.{decimals}"),), 10.0 ** -len(decimals)


def _spelt(parts: list[str]) -> float:
    if parts == ["half"]:
        return 0.5
    if len(parts) == 2 and parts[0] not in _TENS and (below := _PARTS.get(parts[1].removesuffix("s"))):
        return _WORDS.get(parts[0], 1) / below
    total = group = 0.0
    for word in parts:
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif word != "and":
            group += _WORDS.get(word, 1)
    return total + group
