"""What to measure in each table, and by what to segment it."""
