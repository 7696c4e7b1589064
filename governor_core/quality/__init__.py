"""How well tools work: whose fault a failure is, each tool's record, and what follows from it."""
