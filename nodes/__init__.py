"""The steps of the graphs."""
