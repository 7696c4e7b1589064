"""Tool health: each tool's successes, failures and latency, and the rankings and reports based on them."""
