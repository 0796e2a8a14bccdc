"""A page's picture, drawn afresh. Only its pixels carry over, so nothing that hid in the file does."""

import io
import struct
from typing import NamedTuple

MAX_BYTES = 5_000_000
MAX_PIXELS = 25_000_000
LONGEST_SIDE = 1200

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")


class Thumbnail(NamedTuple):
    data: bytes = b""
    width: int = 0


def thumbnail(content: bytes) -> Thumbnail:
    """Empty unless it is a picture within the limits. It blocks, so it runs in a thread."""
    from PIL import Image, ImageOps

    if len(content) > MAX_BYTES:
        return Thumbnail()
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                return Thumbnail()
            is_drawing = image.format in ("PNG", "GIF")
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error, Image.DecompressionBombError):
        return Thumbnail()
    paper = Image.new("RGB", upright.size, "white")
    paper.paste(upright, mask=upright)
    saved = io.BytesIO()
    is_flat = is_drawing and paper.getcolors(256)
    paper.save(saved, "PNG" if is_flat else "JPEG", quality=80, optimize=True)
    return Thumbnail(saved.getvalue(), paper.width)
