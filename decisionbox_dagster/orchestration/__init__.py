"""Dagster partitions, assets, jobs, sensors and resources."""
