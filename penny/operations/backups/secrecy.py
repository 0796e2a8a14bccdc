"""Which settings, and which words in the owner's files, are secrets."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import pairwise

import yaml
from pydantic import SecretStr

from core.encoding import encoding_of
from core.parameters import DECLARED
from core.settings import Settings
from core.settings.values import NO_KEY

BLANK = "SECRET_LEFT_OUT"

_SHORTEST = 8
_WORD = r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth(?:orization)?|cookie|credentials?)"
_NAME = re.compile(rf"(?:{_WORD}|_pat)$", re.IGNORECASE)
_IN_ADDRESS = re.compile(rf"(?<=://)[^/\s]+@|[?&][\w-]{{0,40}}{_WORD}=[^&\s]*", re.IGNORECASE)
_BEFORE_A_KEY = (
    r"://[^/\s:@]{0,200}:(?=[^/\s]{1,200}@)",
    r"\bBearer (?=\S{8})|Authorization: \w+ ",
    rf"{_WORD}=[\"']?",
    rf"--[\w-]{{0,40}}{_WORD} +(?!-)",
    rf"[-_]{_WORD}[\"']? ?[:=] [\"']?",
)
_WRITTEN = re.compile(rf"(?:{'|'.join(_BEFORE_A_KEY)})([^\s\"'&@,\]]+)", re.IGNORECASE)
_SHAPED = re.compile(r"\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|hf_)[\w-]{16,}")
_REFERENCE = re.compile(r"\$\{|(?:^| )\$[A-Z_]+$|^\{\w+\}$|^~/|^/[a-z]+/")


def is_setting(name: str) -> bool:
    return name.lower() in Settings.model_fields or name in DECLARED or name.startswith("LLM_")


def in_the_open(name: str, value: str) -> str | None:
    """What a backup may hold of a line of `.env`. One that is no setting of hers is there for a server's key."""
    field = Settings.model_fields.get(name.lower())
    declared = field or DECLARED.get(name)
    if "SecretStr" in str(declared.annotation) if declared else not re.fullmatch("LLM_.+_CONTEXT_TOKENS", name):
        return None
    return _IN_ADDRESS.sub("", value)


def known_secrets(settings: Settings, written: Mapping[str, str], token: str | None) -> set[str]:
    keys = (*(value for _, value in settings), *settings.llm_member_api_key.values())
    found = {key.get_secret_value() for key in keys if isinstance(key, SecretStr)}
    found |= {value for name, value in written.items() if _NAME.search(name) and in_the_open(name, value) is None}
    return {secret for secret in (*found, token or "") if len(secret) >= _SHORTEST and secret != NO_KEY}


def without_keys(name: str, raw: bytes, known: set[str]) -> bytes | None:
    """`mcp.yaml` or `commands.toml` with its keys blanked. None where that cannot be done with certainty."""
    try:
        text = raw.decode(encoding_of(raw))
        parsed = tomllib.loads(text) if name.endswith(".toml") else yaml.safe_load(text.replace("\t", " "))
        written = {*_keys_in(parsed, set()), *_WRITTEN.findall(text), *_SHAPED.findall(text)}
    except (ValueError, yaml.YAMLError, RecursionError):
        return None
    keys = {key for key in written if key and not _REFERENCE.search(key)} | {key for key in known if key in text}
    keys.discard(BLANK)
    if any(key not in text or (len(key) < _SHORTEST and text.count(key) > 1) for key in keys):
        return None
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, BLANK)
    return text.encode() if keys else raw


def _keys_in(node: object, seen: set[int]) -> Iterator[str]:
    if not isinstance(node, dict | list) or id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, dict):
        named = list(node.items())
    else:
        named = [(flag, value) for flag, value in pairwise(node) if isinstance(flag, str) and flag.startswith("-")]
    for name, value in named:
        is_variable = name == "token" and re.fullmatch(r"[A-Z_][A-Z0-9_]*", str(value))
        is_login = name in ("-u", "--user") and isinstance(value, str) and ":" in value
        if (_NAME.search(str(name)) or is_login) and type(value) in (str, int) and not is_variable:
            yield str(value)
    for child in node.values() if isinstance(node, dict) else node:
        yield from _keys_in(child, seen)
