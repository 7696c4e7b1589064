"""A support chat as a web service. docs/service.md walks through it."""
