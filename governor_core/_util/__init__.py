"""General helpers that do not depend on tools or models."""
