"""What earlier releases wrote. A stored file is never made again: a new format gets a new one beside it."""

from pathlib import Path

STORED = Path(__file__).parent / "stored"
