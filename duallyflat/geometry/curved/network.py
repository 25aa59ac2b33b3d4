"""A classifier with two inputs, one layer of tanh units and three classes, as a curved model.

Each hidden unit has six weights: three in (two inputs and a bias), then three out. The classes' biases
come last. Dropping a unit zeroes its weights out.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.curved.calculus import Jet
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.numerics.arrays import Array, floats

MOST_HIDDEN = 12

# The pairs of one unit's weights that have a second derivative: in with in, then in with out.
_IN_IN = np.triu_indices(3)
_PAIRS = np.hstack([_IN_IN, [np.repeat([0, 1, 2], 3), np.tile([3, 4, 5], 3)]])


def checked_hidden(hidden: int) -> int:
    return checked_count(hidden, "hidden units", 1, MOST_HIDDEN)


def _joined(*parts: Array, axis: int) -> Array:
    """Side by side within each unit, and then unit after unit, along one axis."""
    whole = np.concatenate(parts, axis=axis)
    return whole.reshape(*whole.shape[: axis - 1], -1, *whole.shape[whole.ndim + axis + 1 :])


class ForwardPass:
    """A forward pass of weights (..., dim) over points (..., count, 2). The points' axis comes last."""

    def __init__(self, w: Array, points: Array) -> None:
        units = w[..., :-3].reshape(*w.shape[:-1], -1, 6)
        self.inputs = np.concatenate([points.mT, np.ones_like(points.mT[..., :1, :])], axis=-2)
        self.outgoing, self.bias = units[..., 3:], w[..., -3:, None]
        self.hidden = np.tanh(units[..., :3] @ self.inputs)
        self.logits = self.outgoing.mT @ self.hidden + self.bias

    @cached_property
    def log_p(self) -> Array:
        shifted = self.logits - self.logits.max(axis=-2, keepdims=True)
        return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))

    def back(self, logits: Array, hidden: ArrayLike = 0, outgoing: ArrayLike = 0) -> Array:
        """The gradient in the weights of a function with these partial derivatives."""
        before_tanh = (self.outgoing @ logits + floats(hidden)) * (1 - self.hidden**2)
        units = _joined(before_tanh @ self.inputs.mT, self.hidden @ logits.mT + floats(outgoing), axis=-1)
        return np.concatenate([units, logits.sum(axis=-1)], axis=-1)

    @cached_property
    def pairs(self) -> Array:
        """The two indices of each pair of weights that `derivatives` lists."""
        return (_PAIRS[:, None] + 6 * np.arange(self.hidden.shape[-2])[:, None]).reshape(2, -1)

    @cached_property
    def _factors(self) -> tuple[Array, Array, Array, Array]:
        """Tanh's value, the weights out, the inputs and their products, as (..., unit, any, class, point)."""
        x = self.inputs[..., None, :, None, :]
        products = x[..., _IN_IN[0], :, :] * x[..., _IN_IN[1], :, :]
        return self.hidden[..., None, None, :], self.outgoing[..., None, :, None], x, products

    def derivatives(self) -> tuple[Array, Array]:
        """The logits' derivatives, by weight (..., dim, 3, count) and by pair (..., pairs, 3, count)."""
        h, out, x, products = self._factors
        slope, own = 1 - h**2, np.eye(3)[..., None]
        first = _joined(slope * x * out, h * own, axis=-3)
        biases = np.broadcast_to(own, (*first.shape[:-3], 3, *first.shape[-2:]))
        mixed = _joined((slope * x)[..., None, :] * own, axis=-3)
        second = _joined(-2 * h * slope * products * out, mixed, axis=-3)
        return np.concatenate([first, biases], axis=-3), second

    def back_from_derivatives(self, logits: Array, first: Array, second: Array) -> Array:
        """As `back`, for a function of the logits and their `derivatives`."""
        h, (_, _, x, products) = self.hidden, self._factors
        first = first[..., :-3, :, :].reshape(*h.shape[:-1], 6, *first.shape[-2:])
        second = second.reshape(*h.shape[:-1], 15, *second.shape[-2:])
        once, twice = (first[..., :3, :, :] * x).sum(axis=-3), (second[..., :6, :, :] * products).sum(axis=-3)
        mixed = second[..., 6:, :, :].reshape(*h.shape[:-1], 3, 3, *second.shape[-2:]).trace(0, -3, -2)
        out, slope = self.outgoing[..., None], 1 - h**2
        by_slope = (once * out).sum(axis=-2) + (mixed * x[..., 0, :]).sum(axis=-2)
        hidden = first[..., 3:, :, :].trace(0, -3, -2) - 2 * h * by_slope
        hidden += (6 * h**2 - 2) * (twice * out).sum(axis=-2)
        outgoing = (slope[..., None, :] * (once - 2 * h[..., None, :] * twice)).sum(axis=-1)
        return self.back(logits, hidden, outgoing)


class Network(CurvedModel):
    """The distributions of the class at each of the `points`, (count, 2)."""

    def __init__(self, points: ArrayLike, hidden: int) -> None:
        self.points = np.atleast_2d(floats(points))
        if self.points.shape[1:] != (2,) or not np.isfinite(self.points).all():
            raise BadInput("give each input as two finite numbers")
        units = np.pad(np.kron(np.eye(checked_hidden(hidden)), [0, 0, 0, 1, 1, 1]), ((0, 0), (0, 3)))
        super().__init__(lambda w: ForwardPass(w, self.points).logits.mT, 6 * hidden + 3, units)

    def _shape(self) -> tuple[int, ...]:
        return len(self.points), 3

    def jet(self, w: Array) -> Jet:
        forward = ForwardPass(w, self.points)
        (first, listed), (i, j) = forward.derivatives(), forward.pairs
        second = np.zeros((*w.shape, self.dim, *self.shape))
        second[..., i, j, :, :] = second[..., j, i, :, :] = listed.mT
        return forward.logits.mT, first.mT, second
