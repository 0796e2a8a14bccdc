"""Takes keys out of text that is published, or that another program printed."""

import re

from core.settings import Settings

_KEYS = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)"
    r"|(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|hf_|fmu1-|eyJ)[\w.-]{19,}[\w-]"
    r"|\bAKIA[A-Z0-9]{16}\b|(?<=Bearer )[\w.~+/=-]{16,}",
    re.DOTALL,
)
_LOGIN = re.compile(r"(?:(?<=http://)|(?<=https://))[^/\s@]{1,1000}@")


def without_secrets(settings: Settings, text: str) -> str:
    """Her own keys, and what has the form of a well-known key."""
    return _KEYS.sub("[secret]", _LOGIN.sub("", settings.redact(text)))
