"""The scenarios of the suite, in one module for each capability."""
