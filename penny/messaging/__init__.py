"""Joins the chat services to the one inbox and outbox."""
