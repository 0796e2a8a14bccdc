"""The documents that she was given to keep."""
