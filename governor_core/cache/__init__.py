"""Serves reads from the store, merges equal ones in flight, and invalidates them after writes."""
