"""What words need in order to follow the numbers: whether two things are the same, and how many there are."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.numbers import written


def agree(values: ArrayLike) -> bool:
    """Whether these numbers, or these rows, are all the same but for rounding."""
    return bool(np.all(np.ptp(values, axis=0) <= 1e-9 * np.abs(values).max(axis=0)))


def in_degrees(angle: float) -> str:
    number = written(angle)
    return f"${number}$ degree" + ("" if number == written(1) else "s")


def remark(*cases: tuple[bool, str]) -> str:
    """A sentence to end a caption with: that of the first special case that holds, if any does."""
    return next((f" {sentence}" for holds, sentence in cases if holds), "")
