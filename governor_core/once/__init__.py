"""Once-only writes: a write with `once_within` takes effect at most once."""
