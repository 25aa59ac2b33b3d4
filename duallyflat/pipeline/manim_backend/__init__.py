"""Runs a Manim scene for its frames. Only this package touches Manim's renderer."""
