"""From the owner's words to a time or a rule. Only `asking` uses the model; all else is pure."""
