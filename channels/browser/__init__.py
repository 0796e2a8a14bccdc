"""The socket of the add-on and the web app."""
