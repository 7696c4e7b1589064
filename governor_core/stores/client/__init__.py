"""The stages' way to the store, which keeps the store's faults from their callers."""
