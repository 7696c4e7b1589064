"""Writes events to a JSON Lines file."""
