"""What is declared or known about a tool, and how its results are classified."""
