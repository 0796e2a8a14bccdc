"""Separates what a model says from its thinking and its template's tokens, and recognises rubbish."""

import re
import unicodedata

_OPENING = re.compile(
    r"\s*(?:<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    r"|analysis(?=[A-Z]))"
)
_CLOSING = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final[^\n]{0,30}?<\|message\|>|<channel\|>"
    r"|assistantfinal"
)
_LATER_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_HEADER = re.compile(
    r"\s*(?:<s>|<\|(?:im_start|start)\|>assistant|<start_of_turn>model|<\|assistant\|>"
    r"|<\|start_header_id\|>assistant<\|end_header_id\|>)"
)
_TEMPLATE_TOKEN = re.compile(r"<[|｜][\w▁ ]{1,40}[|｜]>|<(?:start|end)_of_turn>|<turn\|>|<eos>|\[/?INST\]|</s>\s*\Z")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,500}`", re.DOTALL)

_CALL_MARKUP = re.compile(
    r"<\|?/?(?:tool_call|function_call|tool_use)|<function[= ]|\[TOOL_(?:CALLS|REQUEST)\]|\bto=(?:functions|browser)\."
    r"|<\|python_tag\|>"
)
_CALL_AS_CODE = re.compile(r"\[?(?:functions\.\w+|browser\.\w+|(?:web_)?search(?:_web)?|browse)\((?:\w+=|[{\"'])")
_CALL_AS_JSON = re.compile(
    r'\{\s{0,20}"(?:name|tool|function|action)":\s{0,20}"[\w.-]{1,60}",\s{0,20}"(?:arguments|parameters|args|action_input)"'
    r'|\{\s{0,20}"tool_calls":'
)
_MAY_BECOME_A_CALL = re.compile(r"(?:```\w{0,12}\s*)?(?:\[\s*)?(?:\{|\Z)|```(?:tool|xml)|\[?[\w.=]+(?:\(|\Z)")
_UNFINISHED_MARKUP = re.compile(r"(?:<[|｜/]?[\w▁|｜=]{0,40}|\[/?[A-Z_]{0,14}|(?:[.…?]\s?){2,8})\Z")
_DOTS = re.compile(r"(?:[.…?]\s{0,2}){8}")
_LIST_NUMBER = re.compile(r"^\d{1,4}[.)]", re.MULTILINE)


def split(raw: str) -> tuple[str, str]:
    """What is meant for the reader, and the thinking."""
    text, thinking = _without_header(raw), ""
    if opening := _OPENING.match(text):
        closing = _CLOSING.search(text)
        if not closing:
            return "", text[opening.end() :].strip()
        thinking, text = text[opening.end() : closing.start()], text[closing.end() :]
    while later := _LATER_THINKING.search(_prose(text)):
        thinking += text[later.start() : later.end()].removeprefix("<think>").removesuffix("</think>")
        text = text[: later.start()] + text[later.end() :]
    if closing := _CLOSING.search(_prose(text)):
        thinking, text = thinking + text[: closing.start()], text[closing.end() :]
    text = _without_header(text)
    if token := _TEMPLATE_TOKEN.search(_prose(text)):
        text = text[: token.start()]  # Past it, the model is making up the next turn.
    return text.lstrip("\n ").rstrip(), _TEMPLATE_TOKEN.sub(" ", thinking).strip()


def thinks_unmarked(raw: str) -> bool:
    return "</think>" in _prose(raw) and "<think>" not in raw


def flaw(text: str, task: str, *, cut_off: bool = False) -> str | None:
    """What makes `text` rubbish, if anything does."""
    prose = _prose(text)
    if not any(character.isalnum() or unicodedata.category(character) == "So" for character in text.strip("\ufffd")):
        return None if text in (":)", ":-)", ";)", ":(", "[]", "{}") else "no words"
    if _is_call(text, prose, task):
        return "a tool call"
    return collapse(text, cut_off=cut_off)


def collapse(text: str, *, cut_off: bool = False) -> str | None:
    """The ways in which a model's output falls apart, inside JSON too."""
    prose = _prose(text)
    if _DOTS.search(prose):
        return "a run of dots"
    # Code and songs repeat themselves too, but they come to an end.
    if _repeats(text, 3, 120) if cut_off else _repeats(prose.replace("\0", ""), 6, 200):
        return "the same words over and over"
    return None


def draft(raw: str, task: str) -> str:
    """As much of an unfinished reply as is safe to show."""
    text, _ = split(raw)
    if _MAY_BECOME_A_CALL.match(text) or flaw(text, task):
        return ""
    unfinished = _UNFINISHED_MARKUP.search(text, max(len(text) - 50, 0))
    return text[: unfinished.start()].rstrip() if unfinished else text


def _without_header(text: str) -> str:
    header = _HEADER.match(text)
    return text[header.end() :] if header else text


def _prose(text: str) -> str:
    """With its code blanked out, since anything may stand in code. Positions stay the same."""
    return _CODE.sub(lambda code: "\0" * len(code[0]), text)


def _is_call(text: str, prose: str, task: str) -> bool:
    if _CALL_MARKUP.search(prose) or _CALL_AS_CODE.match(text) or text.startswith("```tool_"):
        return True
    only_code = not prose.strip("\0 \n")
    asked_for = "json" in task.lower() and re.search("tool|function|argument|parameter", task, re.IGNORECASE)
    return not asked_for and bool(_CALL_AS_JSON.search(text if only_code else prose))


def _repeats(text: str, times: int, least: int) -> bool:
    """Whether it ends in one passage, at least `times` in a row and over at least `least` characters."""
    text = _LIST_NUMBER.sub("", text).rstrip()[:-3]
    ending, earlier = text[-20:], len(text) - 20
    for _ in range(10):
        earlier = text.rfind(ending, 0, max(earlier + 19, 0))
        if earlier < 0:
            break
        period = len(text) - 20 - earlier
        span = max(period * times - 4, least)
        if span <= len(text) and text[-span:-period] == text[period - span :]:
            return True
    return False
