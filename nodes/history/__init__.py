"""The steps of the history graph, and the rules by which she learns. See docs/learning.md."""
