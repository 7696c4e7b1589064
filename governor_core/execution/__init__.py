"""Runs a tool: timeouts, retries, circuit breakers, batches and the judging of its result."""
