"""A scripted stand-in for a model, served over HTTP on loopback."""
