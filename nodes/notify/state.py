"""The notify graph's state. It holds ids, so that a resumed run reads each thought afresh."""

from typing_extensions import TypedDict


class NotifyInput(TypedDict):
    """Nothing: all that she needs is in the database."""


class NotifyState(TypedDict, total=False):
    heard: int
    """The owner's last message when the gate opened. A newer one outdates all that was decided since."""
    candidates: list[int]
    """Best first, once they are scored. With none, what is sent is a check-in."""
    scores: list[float]
    cleared: bool
    """Whether the first candidate passed the recheck."""
    dropped: list[str]
    """Why thoughts were passed over in this run."""
    report: str
    """Empty until the run is over."""


STORED_TYPES: tuple[type, ...] = ()
