"""The text of a file that the owner named."""

from pathlib import Path

from core.errors import InputError, TooLargeError
from tools.reading.charsets import decode

MAX_FILE_BYTES = 30_000_000


def text_of(path: Path) -> str:
    """With plain line ends."""
    try:
        if not path.is_file():
            raise InputError(f"There is no file at {path}. Give its whole path.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLargeError(f"{path.name} is larger than {MAX_FILE_BYTES // 1_000_000} MB, which is my limit.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"I can't read {path.name}: {error.strerror}.") from None
    return decode(content, None, markup=True).replace("\r\n", "\n").replace("\r", "\n")
