"""The mail graph's state."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict

from core.messages import Answer
from core.settings.mail import Account
from nodes.state import Checked, Lookup, Passage, Value
from nodes.verify import DraftState
from tools.mail import Folder, Letter, Mail, Query

Task = Literal["search", "list", "folders", "draft", "reply"]


class Errand(Value, frozen=True):
    """What is to be done. It is settled from the owner's words, before any mail is seen."""

    task: Task
    query: Query = Query()
    folder: str = ""
    """As the owner called it."""
    count: int | None = None
    """Of "my last three mails"."""
    to: Sequence[str] = ()
    cc: Sequence[str] = ()
    subject: str = ""
    saying: str = ""
    cited: Sequence[str] = ()
    """For "that mail": the addresses of those that her last answer cited."""


class MailInput(TypedDict, total=False):
    topic: str
    account: Account
    guidance: str
    """A skill's, for the end of the task that words the answer or the draft."""


class MailState(MailInput, DraftState, total=False):
    errand: Errand
    mails: list[Mail]
    """The best first."""
    widened: bool
    model_problem: str | None
    letter: Letter
    """The graph only words it. Saving it takes the gateway, and the owner's yes."""
    reply: Answer


STORED_TYPES = (Answer, Checked, Errand, Folder, Letter, Lookup, Mail, Passage, Query)
