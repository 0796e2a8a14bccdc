"""Bringing a past in from a file, and writing all that she knows out to one."""

from memory.transfer.exporting import export
from memory.transfer.importing import import_file
from memory.transfer.outcome import Imported

__all__ = ["Imported", "export", "import_file"]
