"""What came with a browser's message, as attachments. All of it is outside text."""

from collections.abc import Callable
from urllib.parse import urlsplit

from channels.browser.chat_frames import Say
from channels.markup.parser import web_address
from core.channels import MAX_ATTACHMENT_BYTES
from core.errors import TooLargeError
from core.text import shorten
from core.uploads import PAGE, SELECTION, Upload, form_of
from tools.plain import MAX_TITLE_CHARS, one_line

_MAX_ADDRESS_CHARS = 2000


def uploads_in(said: Say, redact: Callable[[str], str]) -> list[Upload]:
    def upload(name: str, mime: str, content: bytes, url: str = "") -> Upload:
        address = _citable(redact(url))
        name = shorten(one_line(redact(name[: 10 * MAX_TITLE_CHARS])), MAX_TITLE_CHARS) or address
        return Upload("file", name, mime, len(content), address, content)

    if sum(len(file.data) for file in said.files) > MAX_ATTACHMENT_BYTES:
        raise TooLargeError(f"One message takes {MAX_ATTACHMENT_BYTES // 10**6} MB of files. Send fewer, or a part.")
    uploads = [upload(file.name, file.mime if form_of(file.mime) == "file" else "", file.data) for file in said.files]
    if page := said.page:
        uploads.insert(0, upload(page.title, PAGE, page.html.encode(), page.url))
    if selection := said.selection:
        uploads.insert(0, upload(selection.title, SELECTION, selection.text.encode(), selection.url))
    return uploads


def _citable(url: str) -> str:
    """Without any name and password. Empty unless it is a web address."""
    try:
        parts = urlsplit((len(url) <= _MAX_ADDRESS_CHARS and web_address(url)) or "")
    except ValueError:
        return ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
