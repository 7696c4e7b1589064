"""Helpers that know nothing of tools or models."""
