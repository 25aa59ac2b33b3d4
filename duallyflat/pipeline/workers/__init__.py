"""Runs outputs on worker processes, here or on a Dask cluster."""
