"""Turns a diagram into shapes on a page: typesetting, sampling, clipping, ticks and label placement.

Figures and scenes both paint these shapes, so each of those jobs is done once.
"""
