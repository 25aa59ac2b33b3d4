"""Lays a script out in time, and paints its frames with Manim."""
