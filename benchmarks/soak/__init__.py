"""A long run of mixed calls under faults, whose history is checked afterwards."""
