"""Picks the few tools, of many, that a request needs."""
