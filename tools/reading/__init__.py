"""Turns what an address serves into plain text."""

from tools.reading.reader import Reader, extract_html, image_type

__all__ = ["Reader", "extract_html", "image_type"]
