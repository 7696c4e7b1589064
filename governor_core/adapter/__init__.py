"""The kit for writing an adapter between an agent framework and a governor."""
