"""Short codes by which a browser gets a token of its own."""

import re
import secrets
import unicodedata
from datetime import datetime, timedelta

from core.clock import Clock

LIFETIME = timedelta(minutes=5)
MAX_GUESSES = 5
_MAX_OPEN = 5
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


class Pairing:
    """A few wrong guesses void every open code. So however long someone guesses, they get that many tries at 2^40."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._open: dict[str, datetime] = {}
        self._guesses = 0

    def offer(self) -> tuple[str, datetime]:
        """A code, and when it expires."""
        code = "".join(secrets.choice(_ALPHABET) for _ in range(8))
        self._open = dict(list(self._open.items())[1 - _MAX_OPEN :]) | {code: self._clock.now() + LIFETIME}
        self._guesses = 0
        return f"{code[:4]}-{code[4:]}", self._open[code]

    def redeem(self, typed: str) -> bool:
        code = re.sub("[^0-9A-Z]", "", unicodedata.normalize("NFKC", typed).upper()).translate(_LOOKALIKES)
        if (expires := self._open.pop(code, None)) and self._clock.now() <= expires:
            return True
        self._guesses += 1
        if self._guesses >= MAX_GUESSES:
            self._open.clear()
        return False
