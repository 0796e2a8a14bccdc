"""Standing watches, and what each last saw."""
