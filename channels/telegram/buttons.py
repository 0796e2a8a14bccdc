"""The buttons under her messages. Each says what a press does, so one that arrives twice does no harm."""

from telegram import InlineKeyboardButton, InlineKeyboardMarkup

APPROVE, DENY, RATE, UNRATE = "approve", "deny", "rate", "unrate"
THUMBS = ("👍", "👎")


def for_approval(approval: str) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup.from_row([_button("Approve", APPROVE, approval), _button("Deny", DENY, approval)])


def for_feedback(chosen: str | None = None) -> InlineKeyboardMarkup:
    """A second press on the chosen one takes it back."""
    return InlineKeyboardMarkup.from_row(
        [_button(f"{each} ✓", UNRATE, each) if each == chosen else _button(each, RATE, each) for each in THUMBS]
    )


def meaning(data: str | None) -> tuple[str, str]:
    """What to do, and with what."""
    action, _, subject = (data or "").partition(":")
    return action, subject


def _button(label: str, action: str, subject: str) -> InlineKeyboardButton:
    return InlineKeyboardButton(label, callback_data=f"{action}:{subject}")
