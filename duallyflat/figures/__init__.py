"""Paints diagrams with matplotlib, at a venue's printed size."""
