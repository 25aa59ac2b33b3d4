"""Numerical methods that know nothing of information geometry."""
