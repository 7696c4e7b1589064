"""Uses the provider's own prompt cache, and reports what breaks it."""
