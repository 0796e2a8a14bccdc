"""The research graph's steps: from a topic to a checked report."""
