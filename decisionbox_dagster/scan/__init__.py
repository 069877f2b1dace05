"""The statistical analyst."""
