"""The store for many machines, on Redis or Valkey."""
