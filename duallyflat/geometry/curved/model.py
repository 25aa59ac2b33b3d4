"""A statistical model given by a smooth map from weights to logits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.curved.calculus import Jet, differentiated
from duallyflat.geometry.curved.frame import Frame
from duallyflat.geometry.numerics.arrays import Array, column, floats, total
from duallyflat.geometry.numerics.stable import log_softmax, softmax

MOST_WEIGHTS = 200
MOST_SAMPLED_WEIGHTS = 60


class CurvedModel:
    """The distributions softmax(logits(w)), for weights w of shape (..., dim).

    `logits` takes such a batch and returns (..., outcomes), or (..., inputs, outcomes) for a classifier
    on equally likely inputs. Row u of `units` marks the weights that dropping unit u sets to 0; by
    default each weight is a unit. A subclass that knows its derivatives overrides `jet`.
    """

    def __init__(self, logits: Callable[[Array], Array], dim: int, units: ArrayLike | None = None) -> None:
        self._logits, self.dim = logits, checked_count(dim, "weights", 1, MOST_WEIGHTS)
        self.units = np.eye(dim) if units is None else np.atleast_2d(floats(units))
        owned = self.units.shape[1:] == (dim,) and np.isin(self.units, (0, 1)).all()
        if not owned or self.units.sum(axis=0).max() > 1:
            raise BadInput(f"give each unit a row of {dim} zeros and ones, with no weight in two units")
        self.shape = self._shape()
        """The shape of one distribution."""
        self.inputs = self.shape[0] if len(self.shape) == 2 else 1

    def _shape(self) -> tuple[int, ...]:
        with np.errstate(all="ignore"):
            shape = np.shape(self._logits(np.ones((1, 1, self.dim))))
        if shape[:2] != (1, 1) or len(shape) not in (3, 4) or shape[-1] < 2:
            raise BadInput(
                f"logits turned weights of shape (1, 1, {self.dim}) into shape {shape}; "
                "keep the leading axes and return at least two outcomes"
            )
        return shape[2:]

    def weights(self, w: ArrayLike) -> Array:
        """w as an array, checked."""
        w = np.atleast_1d(floats(w))
        if w.shape[-1] != self.dim or not np.isfinite(w).all():
            raise BadInput(f"the weights are not finite or not {self.dim} long; give {self.dim} numbers")
        return w

    def target(self, q: ArrayLike) -> Array:
        """Probabilities or counts (..., *shape), checked and divided by their sums."""
        q = floats(q)
        if q.shape[-len(self.shape) :] != self.shape:
            raise BadInput(f"the target has shape {q.shape}; give probabilities of shape {self.shape}")
        if not (np.isfinite(q).all() and (q >= 0).all() and (total(q) > 0).all()):
            raise BadInput("a probability is negative or not finite, or all are 0; give ones of 0 or more")
        return q / column(total(q))

    def logits(self, w: ArrayLike) -> Array:
        return self._logits(self.weights(w))

    def distribution(self, w: ArrayLike) -> Array:
        return softmax(self.logits(w))

    def jet(self, w: Array) -> Jet:
        """The logits, and their derivatives (..., dim, *shape) and (..., dim, dim, *shape)."""
        checked_count(self.dim, "weights with numerical derivatives", 1, MOST_SAMPLED_WEIGHTS)
        return differentiated(self._logits, w, 2.0**-8)

    def at(self, w: ArrayLike, damping: float = 0.0) -> Frame:
        """The geometry at w. `damping` is added to the metric's diagonal wherever that is inverted."""
        return Frame(self.jet(self.weights(w)), self.shape, damping)

    def average(self, terms: Array) -> Array:
        """Terms (..., *shape) summed over the outcomes and averaged over the inputs."""
        return total(terms) if len(self.shape) == 1 else total(total(terms)) / self.inputs

    def kl(self, target: ArrayLike, w: ArrayLike) -> Array:
        """KL[target : p_w], which is the log loss less the target's entropy."""
        q = self.target(target)
        return np.maximum(self.average(q * (np.log(q + (q == 0)) - log_softmax(self.logits(w)))), 0)
