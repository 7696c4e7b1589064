"""The client through which stages use the store. It keeps the store's failures from their callers."""
