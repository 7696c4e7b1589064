"""Puts the stages in order, and sends each message, model step and tool call through them."""
