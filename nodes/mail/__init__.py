"""The mail graph's steps, and the two ways into a mailbox: a question and a draft."""
