"""Replay of model steps: what is keyed, what may be stored, and how questions match."""
