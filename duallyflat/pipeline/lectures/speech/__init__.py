"""Turns text into speech of an even loudness."""
