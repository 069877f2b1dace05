"""One module for each built-in warehouse. Each imports its driver."""
