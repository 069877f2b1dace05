"""Reads data files, as people really save them, into typed Parquet."""
