"""Turns what an address serves into plain text."""

from tools.reading.kinds import image_type
from tools.reading.reader import Reader, extract_html

__all__ = ["Reader", "extract_html", "image_type"]
