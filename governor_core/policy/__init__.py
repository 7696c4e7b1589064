"""Tool declarations, and the rules that classify a tool's results."""
