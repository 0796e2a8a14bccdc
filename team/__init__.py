"""penny-team: agents that carry GitHub issues from idea to pull request. Penny never imports it."""
