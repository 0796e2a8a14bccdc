"""The council graph's steps: from a question to a recommendation, with its dissent."""
