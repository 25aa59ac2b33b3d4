"""Finds what an output depends on, records it, and caches results by it."""
