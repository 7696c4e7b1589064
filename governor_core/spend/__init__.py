"""Counts and prices model calls, and limits what may be spent."""
