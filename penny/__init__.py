"""The application: command line, wiring, HTTP API and slash commands."""

__version__ = "0.1.0"
