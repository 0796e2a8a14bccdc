"""Penny's side of the add-on and the web app."""
