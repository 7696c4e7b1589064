"""Turns values, callers and resources into bytes, digests and marks."""
