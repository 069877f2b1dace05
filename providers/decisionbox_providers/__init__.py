"""Warehouses, models, embedders and secret stores."""
