"""A curve with given velocities, for as long as it can be followed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from duallyflat.geometry.numerics.arrays import Array


def integral_curve(
    velocity: Callable[[float, Array], Array], units: Array, duration: float, tolerance: float
) -> tuple[Callable[[Array], Array], float]:
    """The curve from the origin, and the time that it reaches. `velocity` is NaN where it must not go.

    `units` are the sizes of the coordinates that `tolerance` is relative to.
    """
    times, pieces, end = [0.0], list[Any](), np.zeros(len(units))

    def extend(method: Any, tolerance: float, steps: int) -> bool:
        """Whether more steps could go further."""
        nonlocal end
        solver = method(velocity, times[-1], end, duration, rtol=tolerance, atol=tolerance * units)
        for _ in range(steps):
            solver.step()
            if solver.status == "failed" or np.isnan((piece := solver.dense_output())(solver.t)).any():
                return False
            times.append(float(solver.t))
            pieces.append(piece)
            end = solver.y
            if solver.t == duration or solver.step_size < 1e-10 * solver.t:
                return False
        return True

    # An explicit method crawls along a narrow valley, or near a minimum, so an implicit one takes over.
    if duration and extend(scipy.integrate.DOP853, tolerance, 400):
        with suppress(ValueError):  # SciPy's answer to NaN in a Jacobian
            extend(scipy.integrate.BDF, max(tolerance, 1e-11), 4000)

    def curve(t: Array) -> Array:
        if not (pieces and t.size):
            return np.zeros((*t.shape, len(units)))
        return scipy.integrate.OdeSolution(times, pieces)(t.ravel()).T.reshape(*t.shape, -1)

    return curve, times[-1]
