"""Encodes frames and sound, and joins them into movies."""
