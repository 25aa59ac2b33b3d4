"""Describes the outputs to make. Nothing here imports a heavy library."""
