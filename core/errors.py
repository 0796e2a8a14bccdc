"""Failures that the owner gets to read. Each message names the cause, and the cure where there is one."""


class PennyError(Exception):
    """An expected failure, whose text is fit to show as it is."""


class SettingsError(PennyError):
    """A setting, or the file that holds it, cannot be used."""


class InputError(PennyError):
    """What the owner sent cannot be used."""


class TooLargeError(InputError):
    """What the owner sent is past a stated limit."""


class StorageError(PennyError):
    """The data folder or the database cannot be used."""


class StoppingError(PennyError):
    """She was told to stop before the work was done."""


class ModelError(PennyError):
    """There is no model, or it gave no usable reply."""


class SilentError(ModelError):
    """The model used up all the time that it was given."""


class SearchError(PennyError):
    """No search backend could be asked. Finding nothing is not an error."""


class WeatherError(PennyError):
    """No forecast could be had."""


class FetchError(PennyError):
    """A page could not be read."""


class RefusedError(FetchError):
    """A guard forbids that address, file or action."""


class DeniedError(RefusedError):
    """The owner said no, or nothing."""


class SpentError(PennyError):
    """Today's budget for background work is used up."""


class ChannelError(PennyError):
    """A chat service failed or refused, and it may be the service or the message. The text holds no token."""


class OutageError(ChannelError):
    """The service cannot be reached, or wants a pause. No message is to blame."""

    def __init__(self, text: str, wait: float = 0) -> None:
        super().__init__(text)
        self.wait = wait
        """Seconds before which another try is useless."""


class UndeliverableError(ChannelError):
    """The service will never take this message."""


def unforeseen(error: Exception) -> str:
    """What the owner is told of a bug. Its own text may quote anything, so only its kind is named."""
    return f"Something broke on my side ({type(error).__name__}). The log has the details."
