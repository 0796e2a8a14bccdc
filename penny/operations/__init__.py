"""Keeping her running: setting up, checking, backing up and mending."""
