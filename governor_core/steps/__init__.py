"""The stages of a model step. Each takes the step and the rest of the chain, and returns an answer."""
