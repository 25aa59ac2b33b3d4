"""What each picture says: panels of named marks in chart coordinates. Nothing here draws.

This file imports nothing, so that topics can be listed without loading NumPy.
"""
