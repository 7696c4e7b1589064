"""Reads traces of several formats as one stream of calls."""
