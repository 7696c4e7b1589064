"""Events and what is made of them: counters, recordings and tables."""
