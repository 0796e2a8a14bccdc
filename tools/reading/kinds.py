"""What a file is, by its first bytes. Names and declared types are often wrong."""

import re

from core.encoding import encoding_of

_IMAGE_MARKS = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_OTHER_PICTURES = re.compile(rb"BM....\0\0\0\0|II\*\0|MM\0\*|....ftypavif", re.DOTALL)
_AUDIO = re.compile(
    rb"OggS\0|ID3[\x02-\x04]|fLaC[\0\x80]|caff\0|#!AMR|RIFF....WAVE|FORM....AIF|....ftypM4A|\x1a\x45\xdf\xa3"
    rb"|\xff[\xe2\xe3\xf1\xf2\xf3\xf9\xfa\xfb]",
    re.DOTALL,
)
_VIDEO = re.compile(rb"....(?:ftyp(?!hei|hev|mif|msf|avi|crx)|moov)|RIFF....AVI ", re.DOTALL)
_PDF_MARK = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_DOCUMENT_START = re.compile(r"<(?:!doctype html|html|head|body)[\s>]", re.IGNORECASE)


def image_type(content: bytes) -> str | None:
    """Of the kinds that the web uses."""
    return next((mime for mime, mark in _IMAGE_MARKS.items() if mark.match(content)), None)


def is_picture(content: bytes) -> bool:
    return bool(image_type(content) or _OTHER_PICTURES.match(content))


def is_audio(content: bytes) -> bool:
    return bool(_AUDIO.match(content))


def is_recording(content: bytes) -> bool:
    return is_audio(content) or (bool(_VIDEO.match(content)) and b"\0" in content[:64])


def is_pdf(content: bytes) -> bool:
    return bool(_PDF_MARK.match(content))


def is_binary(content: bytes) -> bool:
    start = content[:2048]
    if (encoding := encoding_of(start[:4])).startswith(("utf-16", "utf-32")):
        start = start.decode(encoding, "replace").encode()
    return len(_CONTROL_BYTES.findall(start)) > max(len(start) // 50, 2)


def is_html(start: str) -> bool:
    return start.startswith("<") and bool(_DOCUMENT_START.search(start))
