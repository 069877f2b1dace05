"""Roles, keys and joins, from types and values."""
