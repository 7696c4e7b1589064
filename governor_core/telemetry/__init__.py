"""Events, and the counters, recordings and tables that are built from them."""
