"""Decides what to make, has it made, and puts it in place without losing anything."""
