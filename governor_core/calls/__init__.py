"""The stages of a tool call. Each takes the call and the rest of the chain, and returns an outcome."""
