"""Learns which reads follow which results, and takes those steps in the model's place."""
