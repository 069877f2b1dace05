"""What each asset does, as plain functions."""
