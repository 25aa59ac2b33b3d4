"""Writes one output: a figure, a table, a still or a movie."""
