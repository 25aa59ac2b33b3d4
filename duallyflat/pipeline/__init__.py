"""Turns requests into files: manifests, workers, writers and the build record."""
