"""Reads Markdown, with Pandoc's conventions for slides and LaTeX for mathematics, into `spec.slides`."""
