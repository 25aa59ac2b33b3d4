"""Turns a typed formula or a Python function into a potential with exact derivatives."""
