"""Claims compiled to SQL."""
