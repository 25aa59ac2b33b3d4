"""Sizes for each medium, in the units of its page: pixels at 1080p, or points."""

from dataclasses import dataclass

from duallyflat.diagrams.core.marks import Dash, Weight
from duallyflat.layout.fonts import MODERN, Typeface

# Lengths on and off, in line widths. Lines have round ends, so a very short dash is a dot.
PATTERNS: dict[Dash, tuple[float, ...]] = {
    "dashed": (3, 3),
    "dash-dot": (4, 2.2, 0.01, 2.2),
    "dotted": (0.01, 1.8),
}


@dataclass(frozen=True, eq=False)
class Style:
    face: Typeface
    name: float  # font sizes: point names and formulas
    label: float  # curve labels, axis names and panel titles
    tick: float
    smallest: float  # text that is shrunk to fit stops here
    lines: dict[Weight, float]
    point: float  # the diameter of a circular marker
    tolerance: float  # how far a drawn curve may be from the true one
    overrun: float = 1.0  # how many times as long as we measure it a formula may be printed


VIDEO = Style(
    face=MODERN,
    name=50,
    label=41,
    tick=32,
    smallest=24,
    lines={"bold": 9, "main": 6, "thin": 3, "hair": 2},
    point=22,
    tolerance=0.2,
)


def print_style(face: Typeface, name: float, smallest: float = 6) -> Style:
    """Labels are one point smaller than names, and tick numbers two."""
    return Style(
        face=face,
        name=name,
        label=name - 1,
        tick=max(name - 2, smallest),
        smallest=smallest,
        lines={"bold": 2.0, "main": 1.4, "thin": 0.6, "hair": 0.4},
        point=4.5,
        tolerance=0.02,
    )
