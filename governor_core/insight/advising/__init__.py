"""Works out a declaration for each tool, for `governor advise`."""
