"""Reads what users write: manifests, options, scripts and folders of recordings."""
