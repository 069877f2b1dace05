"""Measuring a claim on all rows, in the warehouse."""
