"""Replay of model answers: how requests are keyed, which answers may be stored, and how questions match."""
