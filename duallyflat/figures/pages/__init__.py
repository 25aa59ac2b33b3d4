"""Chooses which panels a figure has, and arranges them on its page."""
