"""Tool selection, which picks the few tools that a request needs from a large set."""
